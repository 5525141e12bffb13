import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function sync(items) {
  const release = await lock.acquire();
  if (!items) return;
  await sleep(1e6); // HOLDS
  release();
}
sync([1]);
await sync([2]);
