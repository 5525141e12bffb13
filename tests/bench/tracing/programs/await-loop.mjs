// Prints the milliseconds that the loop took.
import { createHook } from 'node:async_hooks';

if (process.argv[3] === 'async_hooks') {
  createHook({ init: (id, type, trigger, resource) => Error.captureStackTrace(resource) }).enable();
}

async function step() {
  await 1;
}

const start = performance.now();
for (let round = Number(process.argv[2]); round > 0; round--) await step();
console.log(performance.now() - start);
