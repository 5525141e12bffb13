// For --require: keeps a program that would exit alive, and says when it has come to rest.
const { writeSync } = require('node:fs');

if (require('node:worker_threads').isMainThread && !process.send) {
  writeSync(1, 'beat\n');
  process.once('beforeExit', () => {
    setInterval(() => {}, 1e6);
    writeSync(1, 'at rest\n');
  });
}
