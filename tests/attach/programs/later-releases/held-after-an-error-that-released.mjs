import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function send(text) {
  const release = await lock.acquire();
  sleep(text === '{' ? 1 : 1e6).then(() => JSON.parse(text)).then(() => release(), () => release());
}
await send('{');
await send('{}');
await send('{}');
