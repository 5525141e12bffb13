import { Mutex } from 'async-mutex';

export const configLock = new Mutex();
async function read() {
  const release = await configLock.acquire();
  try {
    return 1;
  } finally {
    release();
  }
}
async function reload() {
  const release = await configLock.acquire(); // CULPRIT
  await Promise.resolve();
}
await reload();
await read();
