const how = process.argv[2];
let queue = [];

async function job(index) {
  await new Promise((resolve) => queue.push(resolve)); // QUEUED
  if (how === 'straggler' && index === 12345) await new Promise((resolve) => (globalThis.later = resolve)); // STRAGGLER
}

setImmediate(() => {
  if (how === 'dropped') queue = [];
  globalThis.gc();
  for (const resolve of queue.splice(0, how === 'stops' ? 10000 : Infinity)) resolve();
});
globalThis.peek = () => queue;
const done = await Promise.all(Array.from({ length: 30000 }, (_, index) => job(index)));
console.log(done.length);
