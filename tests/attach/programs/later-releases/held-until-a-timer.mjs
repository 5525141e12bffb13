import { Semaphore } from 'async-mutex';

const slots = new Semaphore(2);
async function call(id) {
  const [, release] = await slots.acquire(); // HOLDS
  setTimeout(() => release(), 600_000);
  return id;
}
for (const id of [1, 2, 3]) await call(id);
