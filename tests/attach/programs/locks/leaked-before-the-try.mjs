import { Mutex } from 'async-mutex';

export const lock = new Mutex();
async function load(cached) {
  const release = await lock.acquire(); // CULPRIT
  if (cached) return;
  try {
    console.log('loaded');
  } finally {
    release();
  }
}
await load(true);
await load(false);
