// Traps and exceptions, passing each way through the other side's frames.
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "run" (func $run))
  (import "host" "tag" (tag $host (param i32 externref)))
  (import "host" "run" (func $vector (param v128)))
  (tag $own (export "tag") (param i64))
  (tag $private (param i32))
  (memory 1)
  (table 2 funcref)
  (elem (i32.const 0) $deep)
  (func $deep (param i32) (result i32) (i32.div_s (i32.const 0x80000000) (local.get 0)))
  (func $divide (export "divide") (param i32) (result i32) (call $deep (local.get 0)))
  (func $load (export "load") (result i32) (i32.load (i32.const -1)))
  (func $fill (export "fill") (memory.fill (i32.const 1) (i32.const 0) (i32.const -1)))
  (func $convert (export "convert") (result i32) (i32.trunc_f32_s (f32.const nan)))
  (func $indirect (export "indirect") (param i32) (call_indirect (local.get 0)))
  (func $stop (export "stop") unreachable)
  (func $throw_own (export "throwOwn") (throw $own (i64.const 8)))
  (func $throw_private (export "throwPrivate") (throw $private (i32.const 9)))
  (func $pass (export "pass") (call $run))
  (func $call_vector (export "callVector") (call $vector (v128.const i64x2 0 0)))
  (func $catch (export "catch") (result i32)
    try (result i32) (call $run) (i32.const 0)
    catch $host drop
    catch $own i32.wrap_i64
    catch $private
    catch_all (i32.const -1)
    end)`;

let action;
const tag = new WebAssembly.Tag({ parameters: ['i32', 'externref'] });
const wasm = exportsOf(bytes, { host: { run: () => action(), tag } });
const raise = (value) => () => {
  throw value;
};

const actions = [
  () => {},
  () => wasm.divide(0),
  () => wasm.divide(-1),
  ...[0, 1, 2].map((slot) => () => wasm.indirect(slot)),
  ...['load', 'fill', 'convert', 'stop', 'throwOwn', 'throwPrivate'].map((name) => wasm[name]),
  wasm.callVector,
  () => null.field,
  raise(new WebAssembly.RuntimeError('only looks like a trap')),
  raise(new RangeError('Maximum call stack size exceeded')),
  raise(new WebAssembly.Exception(tag, [7, {}])),
  raise(new WebAssembly.Exception(wasm.tag, [6n])),
  raise(new WebAssembly.Exception(new WebAssembly.Tag({ parameters: ['f64'] }), [1])),
  raise('text'),
  raise(12),
  raise(null),
];
function tryAll() {
  for (action of actions) [action, wasm.pass, wasm.catch].forEach(show);
}
tryAll();
action = () => {};
for (let round = 0; round < 2000; round++) wasm.pass();
tryAll();
