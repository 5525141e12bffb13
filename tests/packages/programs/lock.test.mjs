import { test } from 'node:test';

const lock = { held: false, queue: [] };
async function acquire() {
  if (lock.held) await new Promise((resolve) => lock.queue.push(resolve));
  lock.held = true;
}
function release() {
  lock.held = false;
  lock.queue.shift()?.();
}
async function withdraw(amount) {
  await acquire();
  if (amount > 100) throw new Error('overdrawn');
  release();
}

test('withdraws after a refusal', async () => {
  await withdraw(500).catch(() => {});
  await withdraw(5);
});
