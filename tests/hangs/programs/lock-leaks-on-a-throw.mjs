import { Mutex } from 'async-mutex';

const mutex = new Mutex();
async function update(text) {
  const release = await mutex.acquire(); // CULPRIT
  const value = JSON.parse(text);
  release();
  return value;
}
await update('1');
await update('{').catch(() => null);
await update('2'); // STUCK
