const { EventEmitter, once } = require('node:events');

const db = new EventEmitter();
async function migrate() {
  await once(db, 'connected'); // STUCK
  console.log('done');
}
migrate().catch(console.error);
console.error('migrating...');
setTimeout(() => db.emit('connect'), 2); // CULPRIT
