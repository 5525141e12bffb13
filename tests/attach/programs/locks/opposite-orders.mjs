import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

export const users = new Mutex();
export const orders = new Mutex();
async function cancel() {
  const freeUsers = await users.acquire();
  await sleep(5);
  const freeOrders = await orders.acquire(); // CULPRIT
  freeOrders();
  freeUsers();
}
async function ship() {
  const freeOrders = await orders.acquire();
  await sleep(5);
  const freeUsers = await users.acquire(); // CULPRIT
  freeUsers();
  freeOrders();
}
await Promise.all([cancel(), ship()]);
