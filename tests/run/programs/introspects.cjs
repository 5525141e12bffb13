// Prints what a probe could disturb, and then fails.
const { AsyncLocalStorage } = require('node:async_hooks');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const util = require('node:util');

console.log(fs.readFileSync(0, 'utf8'), process.argv.slice(2), process.execArgv, Object.keys(require.cache));
console.log(Object.keys(globalThis), new EventEmitter(), Reflect.ownKeys(new EventEmitter()));
for (const original of [setTimeout, process.nextTick, EventEmitter.prototype.on, WebAssembly.Module]) {
  console.log(original.name, original.length, Object.keys(original));
}
console.log(EventEmitter.prototype.on === EventEmitter.prototype.addListener, util.promisify(setTimeout).name);

const storage = new AsyncLocalStorage();
const order = [];
storage.run('kept', async () => {
  setImmediate(() => order.push('immediate'));
  process.nextTick(() => order.push('tick'));
  queueMicrotask(() => order.push('microtask'));
  await { then: (resolve) => resolve(order.push('thenable')) };
  await new Promise((resolve) => setImmediate(resolve));
  console.log(order, storage.getStore(), process.getActiveResourcesInfo());

  const emitter = new EventEmitter();
  emitter.on('event', () => {
    throw new TypeError('from a listener');
  });
  setTimeout(() => emitter.emit('event'));
});
