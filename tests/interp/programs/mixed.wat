;; Control, calls, memory and every number type, for the tests that compare two ways of stepping.
(module
  (type $unary (func (param i32) (result i32)))
  (tag $odd (param i32))
  (memory 1 4)
  (table 2 funcref)
  (elem (i32.const 0) $fib $square)
  (global $sum (mut i64) (i64.const 0))

  (func $fib (export "fib") (param $n i32) (result i32)
    (if (result i32) (i32.lt_u (local.get $n) (i32.const 2))
      (then (local.get $n))
      (else
        (i32.add
          (call $fib (i32.sub (local.get $n) (i32.const 1)))
          (call $fib (i32.sub (local.get $n) (i32.const 2)))))))

  (func $square (param $n i32) (result i32)
    (return (i32.mul (local.get $n) (local.get $n))))

  (func $divide (param $n i32) (param $by i32) (result i32 i32)
    (i32.div_u (local.get $n) (local.get $by))
    (i32.rem_u (local.get $n) (local.get $by)))

  (func $classify (param $n i32) (result i32)
    (block $other (result i32)
      (block $one (result i32)
        (i32.const 100)
        (block $zero (result i32)
          (i32.const 5)
          (br_table $zero $one $other (i32.const 7) (i32.rem_u (local.get $n) (i32.const 3))))
        (i32.add)
        (br $other))
      (i32.const 1)
      (i32.shl)))

  (func (export "loops") (param $count i32) (result i32)
    (local $i i32) (local $total i32) (local $mean f64) (local $scale f32)
    (loop $again
      ;; The old value of $total stays on the stack while the local changes.
      (local.get $total)
      (local.set $total (call $classify (local.get $i)))
      (local.set $total (i32.add (local.get $total)))
      (i32.store (i32.shl (local.get $i) (i32.const 2))
        (call_indirect (type $unary)
          (i32.and (local.get $i) (i32.const 3)) (i32.and (local.get $i) (i32.const 1))))
      (global.set $sum
        (i64.sub (global.get $sum) (i64.load32_u (i32.shl (local.get $i) (i32.const 2)))))
      (local.set $mean (f64.div (f64.convert_i64_s (global.get $sum)) (f64.const 3)))
      (local.set $scale
        (select (f32.demote_f64 (local.get $mean)) (f32.const -0) (i32.eqz (local.get $total))))
      (nop)
      (br_if $again
        (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $count))))
    (i32.sub (call $divide (local.get $total) (i32.const 7))))

  (func $refuse_odd (param $n i32) (result i32)
    (if (i32.and (local.get $n) (i32.const 1)) (then (throw $odd (local.get $n))))
    (return_call $square (local.get $n)))

  (func (export "exceptions") (param $n i32) (result i32)
    (local $total i32)
    (loop $again
      (local.get $total)
      (block $caught (result i32)
        (try_table (result i32) (catch $odd $caught) (call $refuse_odd (local.get $n))))
      (local.set $total (i32.add))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $total)))
