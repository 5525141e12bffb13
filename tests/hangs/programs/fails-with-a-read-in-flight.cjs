const { readFile } = require('node:fs/promises');

async function show() {
  console.log(await readFile(__filename, 'utf8'));
}

console.log('done');
show();
process.exit(1);
