import { Mutex } from 'async-mutex';
import { stat } from 'node:fs';

export const lock = new Mutex();
async function whenThere(path) {
  const release = await lock.acquire(); // HOLDS
  const poll = () => stat(path, (error) => {
    if (error) setTimeout(poll, 200);
    else release();
  });
  poll();
}
await whenThere('/nonexistent');
await whenThere(process.execPath);
