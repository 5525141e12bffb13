const fs = require('node:fs');

function exists(path) {
  return new Promise((resolve) => {
    fs.stat(path, (error) => {
      if (error) return; // CULPRIT
      resolve(true);
    });
  });
}
async function main() {
  console.log(await exists('/no/such/file')); // STUCK
}
main();
