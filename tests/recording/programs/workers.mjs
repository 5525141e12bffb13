// A module that is compiled on one thread runs on three.
import { once } from 'node:events';
import { Worker, isMainThread, workerData } from 'node:worker_threads';
import { wat } from './support.mjs';

const module = isMainThread
  ? new WebAssembly.Module(wat`
      (memory (export "memory") 1)
      (func (export "invert") (result i32) (i32.div_u (i32.const 60) (i32.load (i32.const 0))))`)
  : workerData.module;
const { memory, invert } = new WebAssembly.Instance(module).exports;
new Int32Array(memory.buffer)[0] = workerData?.divisor ?? 4;
invert();

for (const divisor of isMainThread ? [5, 0] : []) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { module, divisor } });
  console.log(await once(worker, 'exit').catch((error) => error.message));
}
