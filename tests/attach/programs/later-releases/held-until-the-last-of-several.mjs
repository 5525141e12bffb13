import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function all(delays) {
  const release = await lock.acquire(); // HOLDS
  let left = delays.length;
  delays.forEach((delay) => {
    setTimeout(() => {
      if (--left === 0) release();
    }, delay);
  });
}
await all([1, 2, 1e6]);
await all([1]);
