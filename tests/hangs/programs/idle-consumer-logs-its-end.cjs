const { EventEmitter, on } = require('node:events');

const bus = new EventEmitter();
async function audit() {
  for await (const [entry] of on(bus, 'entry')) void entry;
  console.error('audit closed');
}
audit();
setTimeout(() => {
  bus.emit('entry', 1);
  console.log('done');
}, 5);
