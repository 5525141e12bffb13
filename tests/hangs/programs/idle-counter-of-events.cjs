const { EventEmitter, on } = require('node:events');
const bus = new EventEmitter();
async function count() {
  let seen = 0;
  for await (const _ of on(bus, 'hit')) seen++;
  return seen;
}
count();
setTimeout(() => { bus.emit('hit'); console.log('done'); }, 2);
