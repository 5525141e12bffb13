const { EventEmitter } = require('node:events');
class Uploader extends EventEmitter {
  start(parts) {
    let sent = 0;
    parts.forEach((part) => setImmediate(() => {
      if (part.length) sent++; // CULPRIT
      if (sent === parts.length) this.emit('done'); // CULPRIT
    }));
  }
}
async function run() {
  const uploader = new Uploader();
  uploader.start(['a', '']);
  await new Promise((resolve, reject) => uploader.on('done', resolve).on('error', reject)); // STUCK
  console.log('done');
}
if (require.main === module) {
  run().catch((error) => { console.error(error); process.exitCode = 1; });
}
module.exports = { run };
