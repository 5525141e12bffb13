import { Mutex } from 'async-mutex';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function put(item) {
  const release = await lock.acquire(); // CULPRIT
  const finish = (result) => {
    release();
    return result;
  };
  if (item.cached) return item; // CULPRIT
  return finish(item);
}
await put({});
await put({ cached: true });
await put({});
