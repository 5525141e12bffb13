// Instances that share a memory, a table and globals, as a dynamic linker arranges them.
import { exportsOf, show, wat } from './support.mjs';

const main = exportsOf(wat`
  (memory (export "memory") 1)
  (table $table (export "table") 2 funcref)
  (table $objects (export "objects") 1 externref)
  (global $stack (export "stack") (mut i32) (i32.const 1024))
  (global $chosen (export "chosen") (mut funcref) (ref.func $peek))
  (func $peek (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "push") (param i32)
    (global.set $stack (i32.sub (global.get $stack) (i32.const 4)))
    (i32.store (global.get $stack) (local.get 0)))
  (func (export "call") (param i32 i32) (result i32)
    (call_indirect $table (param i32) (result i32) (local.get 1) (local.get 0)))
  (func (export "object") (param i32) (result externref) (table.get $objects (local.get 0)))
  (func (export "sizes") (result i32 i32) (memory.size) (table.size $table))`);

const library = wat`
  (import "env" "memory" (memory 1))
  (import "env" "table" (table 2 funcref))
  (import "env" "own" (table $own 1 funcref))
  (import "env" "stack" (global $stack (mut i32)))
  (import "env" "base" (global $base i32))
  (import "got" "scale" (global $scale (mut i32)))
  (import "got" "scale" (global $scale_again (mut i32)))
  (import "env" "push" (func $push (param i32)))
  (data (global.get $base) "\05\00\00\00")
  (elem (table 0) (global.get $base) func $work)
  (func $work (param i32) (result i32)
    (call $push (i32.mul (local.get 0) (global.get $scale)))
    (global.set $scale_again (i32.add (global.get $scale) (i32.const 1)))
    (drop (memory.grow (i32.const 1)))
    (i32.add (i32.load (global.get $stack))
             (call_indirect $own (param i32) (result i32) (global.get $base) (i32.const 0))))`;

// How Emscripten puts a JavaScript function in a table.
const shim = wat`(func (export "f") (import "e" "f") (param i32) (result i32))`;
const asWasm = (f) => exportsOf(shim, { e: { f } }).f;

const scale = new WebAssembly.Global({ value: 'i32', mutable: true }, 3);
const own = new WebAssembly.Table({ element: 'anyfunc', initial: 1 }, main.chosen.value);
for (let round = 0; round < 20; round++) {
  const base = main.table.grow(1);
  exportsOf(library, { env: { ...main, own, base }, got: { scale } });
  show(() => [main.call(base, 7), main.stack.value, scale.value, main.sizes()]);
  scale.value *= 2;
  main.stack.value -= 8;
}

main.table.set(0, asWasm((n) => main.call(2, n) + 1));
main.table.set(1, main.table.get(5));
main.table.grow(2, asWasm((n) => -n));
show(() => [0, 1, 23].map((slot) => main.call(slot, 2)));
main.table.set(0, null);
show(() => main.call(0, 0));
main.chosen.value = main.table.get(23);

const object = {};
main.objects.set(0, object);
main.objects.grow(1, 'text');
show(() => [main.object(0) === object, main.object(1)]);

// A global keeps the bits of a NaN, though its getter hides them.
const [nan] = new Float64Array(BigUint64Array.of(0xfffc000000000000n).buffer);
const wide = new WebAssembly.Global({ value: 'f64' }, nan);
const floats = exportsOf(
  wat`(import "" "wide" (global f64)) (global (export "narrow") (mut f32) (f32.const 0))
    (func (export "bits") (result i64 i32)
      (i64.reinterpret_f64 (global.get 0)) (i32.reinterpret_f32 (global.get 1)))`,
  { '': { wide } },
);
floats.narrow.value = nan;
show(floats.bits);

// More memories than are kept for the final hash.
const counter = wat`(memory (export "memory") 1)
  (func (export "next")
    (i32.store (i32.const 4) (i32.add (i32.load (i32.const 0)) (i32.const 1))))`;
for (let round = 0; round < 30; round++) {
  const { memory, next } = exportsOf(counter);
  new Int32Array(memory.buffer)[0] = round;
  next();
}
