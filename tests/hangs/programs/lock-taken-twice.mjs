import { Mutex } from 'async-mutex';

const mutex = new Mutex();
async function read() {
  const release = await mutex.acquire(); // CULPRIT
  release();
}
async function write() {
  const release = await mutex.acquire();
  try {
    await read(); // STUCK
  } finally {
    release();
  }
}
await write();
