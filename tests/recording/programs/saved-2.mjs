// tests/recording/version-2.json is a recording of this: each kind of record that version 2 added.
import { exportsOf, wat } from './support.mjs';

const memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
const wait = new WebAssembly.Suspending(async (n) => n + 1);
const bytes = wat`
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (import "host" "memory" (memory 1 2 shared))
  (memory $own (export "own") 1)
  (func $work (export "work") (param i32) (result i32)
    (i32.add (call $wait (local.get 0)) (i32.atomic.rmw.add (i32.const 0) (memory.size))))
  (func $read (export "read") (param i32) (result i32) (i32.load (local.get 0)))
  (func $turn (export "turn")
    (memory.copy $own $own (i32.const 16384) (i32.const 0) (i32.const 8192))
    (memory.fill $own (i32.const 16384) (i32.add (i32.load8_u $own (i32.const 0)) (i32.const 1))
      (i32.const 8192)))`;
const wasm = exportsOf(bytes, { host: { wait, memory } });

new Int32Array(memory.buffer)[0] = 40;
console.log(await Promise.all([1, 2].map((n) => WebAssembly.promising(wasm.work)(n))));
for (let round = 0; round < 12; round++) {
  wasm.turn();
  new Uint8Array(wasm.own.buffer).copyWithin(0, 16384, 16384 + 8192);
}
try {
  wasm.read(65536);
} catch (error) {
  console.log(error.message);
}
