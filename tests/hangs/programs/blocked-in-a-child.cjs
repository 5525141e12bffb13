// A synchronous child process holds the thread.
const { execFileSync } = require('node:child_process');
async function main() {
  await new Promise((ok) => setTimeout(ok, 50)); // STUCK
}
main();
execFileSync('sleep', ['60']); // CULPRIT
