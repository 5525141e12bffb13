// Every kind of value, in both directions, with re-entry and calls through a table.
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "numbers" (func $numbers (param i32 i64 f32 f64) (result f64 f32 i64 i32)))
  (import "host" "again" (func $again (param i32) (result i32)))
  (import "host" "answer" (func $answer (result i32)))
  (import "host" "answer" (func $wide_answer (result i64)))
  (import "host" "same" (func $same (param externref) (result externref)))
  (import "host" "pick" (func $pick (param funcref) (result funcref)))
  (import "host" "started" (func $started))
  (table $table (export "table") 4 funcref)
  (elem (i32.const 0) $again $double $count)
  (export "again" (func $again))
  (start $start)
  (func $start (call $started))
  (func $double (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
  (func $count (export "count") (param i32) (result i32)
    (if (result i32) (local.get 0)
      (then (i32.add (call $again (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
      (else (i32.const 0))))
  (func (export "numbers") (param i32 i64 f32 f64) (result f64 f32 i64 i32)
    (call $numbers (local.get 0) (local.get 1) (local.get 2) (local.get 3)))
  (func (export "indirect") (param i32 i32) (result i32)
    (return_call_indirect (param i32) (result i32) (local.get 1) (local.get 0)))
  (func (export "answer") (result i32) (call $answer))
  (func (export "wideAnswer") (result i64) (return_call $wide_answer))
  (func (export "same") (param externref) (result externref i32)
    (call $same (local.get 0)) (ref.is_null (local.get 0)))
  (func (export "install") (result funcref)
    (table.set (i32.const 3) (call $pick (ref.func $double)))
    (table.get (i32.const 3)))`;

let answer;
const wasm = exportsOf(bytes, {
  host: {
    numbers: (...values) => answer ?? values.reverse(),
    again: (n) => wasm.count(n),
    answer: () => answer,
    same: (value) => value,
    pick: (given) => (given(21) === 42 ? wasm.count : null),
    started: () => console.log('started'),
  },
});

show(() => wasm.numbers(-1, -(2n ** 63n), 0.1, -0));
show(() => wasm.numbers('7', true, NaN, Infinity));
show(() => wasm.count(30));
show(() => wasm.again(3));
show(() => wasm.table.get(1)(8));
show(() => wasm.install() === wasm.count);
for (const slot of [0, 1, 2, 3]) show(() => wasm.indirect(slot, 5));
show(() => [wasm.count.name, wasm.again.name, wasm.table.get(1).name, wasm.count.length]);
show(() => wasm.table.get(2) === wasm.count && wasm.table.get(0) === wasm.again);

const object = {};
const references = [object, object, null, undefined, 'text', 5, -(2 ** 30), 2 ** 30, 0.5, -0, 1n];
for (const value of [...references, wasm.count]) show(() => Object.is(wasm.same(value)[0], value));

const counted = { valueOf: () => (console.log('converted'), wasm.count(2)) };
for (answer of [2 ** 32 + 5, -1.5, '12', true, undefined, null, counted, 1n, Symbol()]) {
  show(() => wasm.answer());
}
for (answer of [-1n, 2n ** 64n + 3n, '12', false, 5, undefined]) show(() => wasm.wideAnswer());
for (answer of [new Set([1, '2', 3n, counted]), [1], 5, [1, 2, 3, 4]]) {
  show(() => wasm.numbers(0, 0n, 0, 0));
}

// Enough for an import to take its faster path, and for V8 to optimise.
let sum = 0;
for (answer = 0; answer < 5000; answer++) sum += wasm.answer() + wasm.same({})[1];
console.log(sum);
