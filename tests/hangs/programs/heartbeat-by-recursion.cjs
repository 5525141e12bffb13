const { setTimeout: sleep } = require('node:timers/promises');

function beat() {
  return sleep(1000, null, { ref: false }).then(beat);
}
async function main() {
  beat();
  await sleep(5);
  console.log('done');
}
main();
