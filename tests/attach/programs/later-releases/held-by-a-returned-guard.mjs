import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function guard() {
  const release = await lock.acquire(); // HOLDS
  return { [Symbol.dispose]: release };
}
async function work() {
  const held = await guard();
  try { await sleep(1e6); } finally { held[Symbol.dispose](); }
}
work();
await work();
