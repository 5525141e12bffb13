import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
async function scan(rows) {
  let release;
  try {
    release = await lock.acquire();
  } catch {
    return;
  }
  for (const row of rows) {
    if (row < 0) continue;
    if (row > 9) break;
  }
  release();
}
lock.runExclusive(() => sleep(1e6));
await scan([1]);
