import { Mutex } from 'async-mutex';

const mutex = new Mutex();
const withLock = (work) => mutex.runExclusive(work);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

withLock(async () => {
  await pause(600_000); // HOLDS
});

const release = await mutex.acquire();
console.log('saved');
release();
