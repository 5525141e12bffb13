;; A module and a host log of it. core/recording/host_log.h defines the tags and the codes:
;; a digit is a small number, \20 is null, \21 a primitive, \22 a new object and \29 bytes.
(module
  (import "m" "f" (func $host (param i32 externref) (result i32)))
  (import "m" "memory" (memory 1 2))
  (import "m" "table" (table 2 8 funcref))
  (import "m" "global" (global $total (mut i32)))
  (import "m" "tag" (tag $oops (param i32)))
  (table $things 2 8 externref)
  (func $relay (param i32 externref) (result i32)
    (global.set $total (call $host (i32.load8_u (local.get 0)) (local.get 1)))
    global.get $total)
  (func $echo (param f32 i64 funcref) (result f32 i64 funcref) local.get 0 local.get 1 local.get 2)
  (func $fail (param i32) (if (local.get 0) (then (throw $oops (i32.const 7)))) unreachable)
  (@custom "log" "host log\01"
    "\0a1\29\0dmodule-0.wasm" "\21" "112" "12811\20" "15" "1" ;; An instance, and its imports.
    "\0a2\29\0dmodule-0.wasm" "\24\00\01" "000" "000" "000" "000" ;; One that shares them.
    "\01010\22" "\09000\29\01\03" "\05003\23\00" "\064" "\024" ;; A call that calls the host.
    "\01014\20" "\05000\20" "\01031" "\032007" "\072007" "\032007"
    "\01014\21" "\05000\21" "\070\22" "\030\23\01"
    "\01014\20" "\05000\20" "\08\29\01x" "\04\29\01x"
    "\0102\27abcd\28abcdefgh\24\00\02" "\02\27abcd\28abcdefgh\24\00\02"
    "\01030" "\04\29\0bunreachable"
    "\0b001" "\0c001\20" "\0d011\22" "\0e011\23\02" "\0f009" "\10009" ;; The host's own changes.
    "\13\29\01s" "\15" "\1200\28\00\00\00\00\00\00\00\00"))
