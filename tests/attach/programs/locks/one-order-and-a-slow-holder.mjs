import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const north = new Mutex();
export const south = new Mutex();
export const east = new Mutex();
async function both(first, second) {
  const releaseFirst = await first.acquire();
  const releaseSecond = await second.acquire();
  await sleep(1e6); // HOLDS
  releaseSecond();
  releaseFirst();
}
south.runExclusive(() => sleep(1e6));
await Promise.all([both(north, east), both(new Mutex(), south), both(new Mutex(), east)]);
