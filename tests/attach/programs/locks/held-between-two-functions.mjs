import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function begin() {
  await lock.acquire();
}
async function peek() {
  await lock.acquire();
  console.log(lock.isLocked());
  lock.release();
}
await begin();
setTimeout(() => lock.release(), 1e6);
await peek();
