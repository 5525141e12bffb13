const { PassThrough } = require('node:stream');
const lines = new PassThrough({ objectMode: true });
module.exports = (line) => lines.write(line);
async function flush() {
  for await (const line of lines) console.log(line);
}
flush();
