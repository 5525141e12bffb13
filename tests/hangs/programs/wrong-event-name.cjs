const { EventEmitter } = require('node:events');
const job = new EventEmitter();
async function main() {
  setTimeout(() => job.emit('completed'), 5); // CULPRIT
  await new Promise((resolve) => job.once('complete', resolve)); // STUCK
}
main().catch(console.error);
