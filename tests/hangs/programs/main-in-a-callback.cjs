const fs = require('node:fs');

async function main() {
  await new Promise((resolve) => { // STUCK
    if (process.env.NEVER_SET) resolve(); // CULPRIT
  });
  console.log('done');
}
fs.readFile(__filename, () => {
  main();
});
