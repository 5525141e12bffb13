// Threads that race on one memory, with every kind of access. The output does not depend on who wins.
import { Worker, isMainThread, workerData } from 'node:worker_threads';
import { once } from 'node:events';
import { wat } from './support.mjs';

const THREADS = 3;
const ROUNDS = 3000;

const source = () => wat`
  (import "host" "memory" (memory 1 64 shared))
  (import "host" "tell" (func $tell (param i64)))
  (memory $own 1)
  (export "own" (memory $own))
  (func $lock
    (loop
      (if (i32.atomic.rmw.cmpxchg (i32.const 0) (i32.const 0) (i32.const 1))
        (then (drop (memory.atomic.wait32 (i32.const 0) (i32.const 1) (i64.const 1000000))) (br 1)))))
  (func $unlock
    (i32.atomic.store (i32.const 0) (i32.const 0))
    (drop (memory.atomic.notify (i32.const 0) (i32.const 1))))
  (func $mix (param $sum i64) (param $value i64) (result i64)
    (i64.add (i64.mul (local.get $sum) (i64.const 31)) (local.get $value)))
  (func (export "race") (param $rounds i32) (local $sum i64)
    (loop
      (call $lock)
      (i32.store (i32.const 8) (i32.add (i32.load (i32.const 8)) (i32.const 1)))
      (call $unlock)
      (i64.store (i32.const 61) (i64.add (i64.load (i32.const 61)) (i64.const 0x0101010101)))
      (drop (i32.atomic.rmw16.add_u offset=2 (i32.const 16) (i32.const 1)))
      (memory.copy (i32.const 128) (i32.const 56) (i32.const 24))
      (local.get $sum)
      (call $mix (i64.atomic.rmw.xchg (i32.const 24) (local.get $sum)))
      (call $mix (i64.atomic.load8_u (i32.const 62)))
      (call $mix (i64.load16_s (i32.const 133)))
      (call $mix (i64.reinterpret_f64 (f64.load (i32.const 24))))
      (call $mix (i64x2.extract_lane 1 (v128.load (i32.const 52))))
      (call $mix (i64x2.extract_lane 0 (v128.load32_lane 1 (i32.const 8) (v128.const i64x2 1 2))))
      (call $mix (i64.load $own (i32.const 0)))
      (local.set $sum)
      ;; The newest page is used by those who have not asked for the size.
      (if (i32.eqz (i32.rem_u (local.get $rounds) (i32.const 500)))
        (then
          (i32.atomic.store (i32.const 32) (i32.shl (memory.grow (i32.const 1)) (i32.const 16)))
          (call $tell (call $mix (local.get $sum) (i64.extend_i32_u (memory.size))))))
      (i64.store (i32.add (i32.atomic.load (i32.const 32)) (i32.const 256)) (local.get $sum))
      (br_if 0 (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (call $tell (local.get $sum)))
  (func (export "read") (param i32) (result i32) (i32.load (local.get 0)))`;

const { module, memory } = workerData ?? {
  module: new WebAssembly.Module(source()),
  memory: new WebAssembly.Memory({ initial: 1, maximum: 64, shared: true }),
};
const tell = (sum) => (new BigInt64Array(wasm.own.buffer)[0] = sum);
const wasm = new WebAssembly.Instance(module, { host: { memory, tell } }).exports;
const start = () => once(new Worker(new URL(import.meta.url), { workerData: { module, memory } }), 'exit');
const others = isMainThread ? Array.from({ length: THREADS - 1 }, start) : [];

const arrivals = new Int32Array(memory.buffer, 40, 1);
Atomics.add(arrivals, 0, 1);
while (Atomics.load(arrivals, 0) < THREADS) await new Promise((resolve) => setTimeout(resolve, 1));
wasm.race(ROUNDS);
await Promise.all(others);
if (isMainThread) {
  const size = memory.buffer.byteLength;
  console.log(wasm.read(8), wasm.read(16) >>> 16, size >> 16, wasm.read(size - 4));
  try {
    wasm.read(size - 3);
  } catch (error) {
    console.log(error.message);
  }
}
