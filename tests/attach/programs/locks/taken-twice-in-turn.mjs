import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
async function twoSteps() {
  await lock.acquire();
  lock.release();
  lock.runExclusive(() => sleep(1e6));
  await lock.acquire();
  lock.release();
}
await twoSteps();
