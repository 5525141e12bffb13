import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function put(item) {
  const release = await lock.acquire();
  function finish(result) {
    release();
    return result;
  }
  if (item.cached) return finish(item);
  await sleep(1e6);
  return finish(item);
}
await put({ cached: true });
put({});
await put({});
