const { EventEmitter, once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
function makeBus() { return new EventEmitter(); }
async function main() {
  const bus = makeBus(); // CULPRIT
  sleep(2).then(() => makeBus().emit('ready')); // CULPRIT
  await once(bus, 'ready'); // STUCK
  console.log('done');
}
main().catch(console.error);
