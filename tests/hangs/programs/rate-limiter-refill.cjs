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
  while (tokens === 0) await sleep(2);
  console.log('done');
}
main();
