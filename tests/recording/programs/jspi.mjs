// Calls through WebAssembly.promising are recorded until one of them is suspended.
import { exportsOf, wat } from './support.mjs';

const bytes = wat`
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (memory 1)
  (export "wait" (func $wait))
  (func (export "work") (param i32) (result i32)
    (i32.store (i32.const 0) (i32.div_u (i32.const 100) (local.get 0)))
    (if (i32.gt_u (local.get 0) (i32.const 9)) (then (local.set 0 (call $wait (local.get 0)))))
    (i32.add (i32.load (i32.const 0)) (local.get 0)))`;
const wait = new WebAssembly.Suspending(async (n) => wasm.work(2) + n);
const wasm = exportsOf(bytes, { host: { wait } });
const work = WebAssembly.promising(wasm.work);

const attempt = async (value) => work(value);
for (const value of [5, 0, 1n, '4', 10, 3]) console.log(await attempt(value).catch(String));
console.log(await Promise.all([work(20), work(25), WebAssembly.promising(wasm.wait)(1)]));
