const { Readable } = require('node:stream');

const pages = new Readable({ objectMode: true, read() {} }); // CULPRIT
setTimeout(() => pages.push('only page'), 2);
async function main() {
  for await (const page of pages) console.error(page); // STUCK
}
main();
