import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function work(duration) {
  const release = await lock.acquire(); // HOLDS
  let isDone = false;
  setTimeout(() => {
    isDone = true;
    release();
  }, duration);
  setTimeout(() => {
    if (isDone && lock.isBroken) release();
  }, 20);
}
await work(1);
await work(1e6);
await work(1);
