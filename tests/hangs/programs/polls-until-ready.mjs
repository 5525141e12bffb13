import { setTimeout as sleep } from 'node:timers/promises';

const isReady = async () => false;
async function untilReady() {
  while (true) {
    if (await isReady()) return;
    await sleep(20); // STUCK
  }
}
async function main() {
  await untilReady();
  console.log('done');
}
main();
