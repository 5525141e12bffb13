import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function count() {
  const release = await lock.acquire();
  const total = Math.max(1, 2);
  release();
  return total;
}
lock.runExclusive(() => sleep(1e6));
await count();
