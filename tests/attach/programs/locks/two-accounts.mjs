import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const accounts = new Map(['ann', 'bob'].map((name) => [name, { lock: new Mutex() }]));
async function transfer(from, to) {
  const releaseFrom = await from.lock.acquire();
  await sleep(5);
  const releaseTo = await to.lock.acquire(); // CULPRIT
  releaseTo();
  releaseFrom();
}
await Promise.all([transfer(accounts.get('ann'), accounts.get('bob')), transfer(accounts.get('bob'), accounts.get('ann'))]);
