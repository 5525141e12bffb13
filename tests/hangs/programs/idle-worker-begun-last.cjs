const { setTimeout: sleep } = require('node:timers/promises');

const takers = (globalThis.takers = []);
let running = true;
async function main() {
  await sleep(2);
  takers.shift()('job');
  await sleep(2);
  console.log('done');
}
async function work() {
  while (running) {
    const job = await new Promise((resolve) => takers.push(resolve));
    running = job !== null;
  }
}
main();
work();
