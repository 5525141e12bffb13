const { setTimeout: sleep } = require('node:timers/promises');
let tokens = 1;
let needed;
async function refill() {
  for (;;) {
    await new Promise((resolve) => (needed = resolve));
    await sleep(1);
    tokens++;
  }
}
async function main() {
  refill();
  tokens--; needed();
  await sleep(10);
  if (tokens === 1) console.log('done');
}
main();
