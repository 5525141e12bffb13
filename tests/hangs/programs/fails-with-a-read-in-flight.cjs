const { readFile } = require('node:fs/promises');

async function warmCache() {
  globalThis.cache = await readFile(__filename);
}

warmCache();
console.log('done');
process.exit(1);
