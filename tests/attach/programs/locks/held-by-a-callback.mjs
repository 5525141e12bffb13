import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function flush() {
  const release = await lock.acquire();
  setTimeout(() => release(), 1e6);
}
await flush();
await flush();
