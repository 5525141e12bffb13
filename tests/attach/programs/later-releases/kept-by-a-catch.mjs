import { Mutex } from 'async-mutex';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function put(text) {
  const release = await lock.acquire(); // CULPRIT
  const done = () => release();
  try {
    JSON.parse(text);
    done();
  } catch {
    return; // CULPRIT
  }
}
await put('{');
await put('{}');
