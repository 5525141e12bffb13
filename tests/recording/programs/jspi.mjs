// Calls through WebAssembly.promising, with the order in which they settle among other promises.
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (import "host" "run" (func $run))
  (memory (export "memory") 1)
  (export "wait" (func $wait))
  (func (export "work") (param $n i32) (result i32)
    (i32.store (i32.const 0) (i32.div_u (i32.const 100) (local.get $n)))
    (if (i32.gt_u (local.get $n) (i32.const 9))
      (then (local.set $n (call $wait (call $wait (local.get $n))))))
    (i32.add (i32.load (i32.const 0)) (i32.div_u (i32.load (i32.const 4)) (local.get $n))))
  (func (export "recover") (result i32)
    try (result i32) (call $wait (i32.const 1)) catch_all (i32.const -1) end)
  (func (export "run") (call $run))`;

let answer = async (n) => wasm.work(2) + n;
let action;
const wait = new WebAssembly.Suspending((n) => (ticks('import'), answer(n)));
const wasm = exportsOf(bytes, { host: { wait, run: () => action() } });
const [work, recover] = [wasm.work, wasm.recover].map(WebAssembly.promising);

function ticks(label) {
  let chain = Promise.resolve();
  for (const tick of [1, 2, 3, 4]) chain = chain.then(() => console.log(label, tick));
}
async function report(begin) {
  try {
    const result = begin();
    ticks('caller');
    console.log(await result);
  } catch (error) {
    console.log('threw', String(error));
  }
}
const later = async (n) => {
  await new Promise(setImmediate);
  new Int32Array(wasm.memory.buffer)[1] += 1000;
  return n + 1;
};
const fail = () => {
  throw new Error('on purpose');
};

const cases = {
  async recordable() {
    for (const value of [5, 0, 1n, '4', 10]) await report(() => work(value));
    const nested = async (n) => (n > 50 ? n : (await work(n + 100)) + 1);
    const thenable = (n) => ({ then: (resolve) => resolve(n) });
    const failures = [fail, async () => fail(), async () => 0, async () => 1n];
    for (answer of [later, nested, thenable, (n) => n, async () => '7', ...failures]) {
      await report(() => work(10));
      await report(recover);
    }
    answer = later;
    await report(() => WebAssembly.promising(wasm.wait)(1));
    answer = () => new Promise(() => {});
    work(10);
  },
  async overtaken() {
    answer = later;
    await report(() => Promise.all([work(20), work(25)]));
    // Each waits for a number of turns that has nothing to do with when it began.
    answer = async (n) => {
      for (let turns = (n * 7) % 11; turns > 0; turns--) await later(n);
      return n % 13 === 0 ? fail() : n % 17 === 0 ? 0 : n + 1;
    };
    const calls = Array.from({ length: 60 }, (_, n) => (n % 9 === 0 ? recover() : work(10 + n)));
    await report(async () => (await Promise.allSettled(calls)).map((it) => it.value ?? `${it.reason}`));
  },
  async inside() {
    const pending = [];
    action = () => pending.push(report(() => work(10)), report(() => work(12)));
    wasm.run();
    action = () => (pending.push(report(() => work(14))), fail());
    show(wasm.run);
    await Promise.all(pending);
  },
  async converted() {
    answer = async (n) => ({ valueOf: () => wasm.work(1) + n });
    await report(() => work(10));
  },
  plainly: () => show(() => wasm.work(10)),
};
show(() => wasm.work(1));
await cases[process.argv[2]]();
show(() => wasm.work(3));
