import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "memory" (memory $wide i64 1))
  (memory $narrow (export "narrow") 1)
  (func (export "read") (param i64) (result i32) (i32.load $wide offset=4 (local.get 0)))
  (func (export "copy") (param i64) (result i32)
    (memory.copy $narrow $wide (i32.const 0) (local.get 0) (i32.const 4))
    (i32.load $narrow (i32.const 0)))
  (func (export "grow") (param i64) (result i64) (memory.grow $wide (local.get 0)))`;

const memory = new WebAssembly.Memory({ initial: 1n, maximum: 3n, address: 'i64' });
const wasm = exportsOf(bytes, { host: { memory } });
show(() => [memory.grow(1n), wasm.grow(1n), wasm.grow(1n), wasm.grow(-1n)]);
new Int32Array(memory.buffer).set([5, 6], 40000);
new Int32Array(memory.buffer).set([7], 45000);
show(() => [wasm.read(160000n), wasm.copy(180000n)]);
show(() => wasm.read(2n ** 40n));
show(() => wasm.copy(-2n));
