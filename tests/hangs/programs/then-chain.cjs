// No async function anywhere: a wrapper passes on success only.
const fs = require('node:fs/promises');
function loadConfig() {
  return new Promise((ok) => { // CULPRIT
    fs.readFile('/no/such/file').then(ok, () => {});
  });
}
loadConfig()
  .then((text) => text.length) // STUCK
  .then(console.log);
