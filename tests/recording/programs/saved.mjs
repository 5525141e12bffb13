// The program of ../version-1.json. Each function has an instruction that no other has.
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "tell" (func $tell (param i32 externref) (result i64)))
  (import "host" "level" (global (mut f64)))
  (memory (export "memory") 1)
  (table (export "table") 1 funcref)
  (tag $tag (export "tag") (param f32))
  (func (export "add") (param i32) (result i32) (i32.add (i32.load (i32.const 8)) (local.get 0)))
  (func (export "tell") (param i32 externref) (result i64)
    (call $tell (i32.mul (local.get 0) (i32.const 2)) (local.get 1)))
  (func (export "divide") (param i32) (result i32) nop (i32.div_s (i32.const 1) (local.get 0)))
  (func (export "store") (param f32)
    (f32.store (i32.const 16) (f32.neg (local.get 0)))
    (drop (f32.div (f32.const 0) (f32.const 0))))
  (func (export "raise") (throw $tag (f32.demote_f64 (global.get 0))))`;
const level = new WebAssembly.Global({ value: 'f64', mutable: true }, 1);
const wasm = exportsOf(bytes, { host: { tell: () => -7n, level } });
wasm.memory.grow(1);
wasm.table.set(0, wasm.add);
level.value = 2.5;
new Int32Array(wasm.memory.buffer)[2] = 300;
show(() => [wasm.add(3), wasm.tell(5, {}), wasm.store(1.5)]);
show(() => wasm.divide(0));
show(wasm.raise);
