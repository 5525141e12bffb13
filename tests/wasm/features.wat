(module $features
  (type $binary (func (param i32 i32) (result i32)))
  (import "env" "log" (func $log (param f64)))
  (import "env" "base" (global $base i32))
  (memory $main 1 2 shared)
  (memory $wide i64 1)
  (table $calls 2 funcref)
  (table $things 0 8 externref)
  (tag $oops (param i32))
  (global $top (mut i32) (i32.add (global.get $base) (i32.const -16)))
  (export "run" (func $control))
  (start $floats)
  (elem $initial (i32.const 0) $control $floats)
  (elem $spare funcref (ref.func $control) (ref.null func))
  (data $greeting (i32.const 8) "A \"line\" that is longer than one row of the listing\n")
  (data $later "\00\ff")

  (func $control (type $binary) (param $x i32) (param i32) (result i32) (local i64 i64) (local $y f32)
    (block $out
      (loop $again
        (br_table $again $out $again (local.get $x))))
    (if (result i32) (local.get 1)
      (then (return_call_indirect (type $binary) (i32.const 1) (i32.const 2) (i32.const 0)))
      (else (select (result i32) (i32.const 1) (i32.const 2) (local.get $x)))))

  (func $floats
    (call $log (f64.const -0x1p-1074))
    (drop (f32.const 0.1))
    (drop (f32.const -nan:0x1234))
    (drop (f64.const nan))
    (drop (f64.const -inf)))

  (func $memories
    (i64.store32 $wide offset=5000000000 align=2 (i64.const 0) (i64.const -1))
    (drop (i32.atomic.rmw8.add_u offset=3 (i32.const 0) (i32.const 1)))
    (memory.copy $wide $main (i64.const 0) (i32.const 0) (i32.const 1))
    (memory.init $later (i32.const 0) (i32.const 0) (i32.const 2))
    (table.init $calls $spare (i32.const 0) (i32.const 0) (i32.const 1))
    (v128.store8_lane offset=1 15 (i32.const 0) (v128.const i16x8 1 2 3 4 5 6 7 8)))

  (func $exceptions
    (block $caught (result i32)
      (try_table (catch $oops $caught) (throw $oops (i32.const 1)))
      (i32.const 0))
    drop
    try
      try
        nop
      delegate 0
    catch $oops
      rethrow 0
    catch_all
    end))
