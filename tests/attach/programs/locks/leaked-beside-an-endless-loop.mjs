import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const outbox = { lock: new Mutex(), mail: [] };
async function post(letter) {
  await outbox.lock.acquire(); // CULPRIT
  if (!letter) throw new TypeError('no letter');
  outbox.mail.push(letter);
  outbox.lock.release();
}
async function deliver() {
  for (;;) {
    await outbox.lock.runExclusive(() => outbox.mail.splice(0));
    await sleep(5);
  }
}
post('').catch(() => {});
deliver();
