// For --require, with --expose-gc: prints whether each pending wait outlives a garbage collection.
const { basename } = require('node:path');
const { promiseHooks } = require('node:v8');

const waits = new Set();
const records = new WeakMap();
promiseHooks.onInit((promise, parent) => {
  if (!parent) return;
  const [, , frame = ''] = new Error().stack.split('\n');
  const [, file, line] = /([^ (]+):(\d+):\d+\)?$/.exec(frame) ?? [];
  if (!file) return;
  const wait = { place: `${basename(file)}:${line}`, promise: new WeakRef(promise) };
  waits.add(wait);
  records.set(promise, wait);
});
promiseHooks.onSettled((promise) => waits.delete(records.get(promise)));

setTimeout(() => {
  globalThis.gc();
  for (const { place, promise } of waits) console.log(promise.deref() ? 'survives' : 'collected', place);
  process.exit();
}, 3000);
