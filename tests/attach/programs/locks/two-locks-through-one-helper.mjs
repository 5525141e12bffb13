import { Mutex } from 'async-mutex';

export const orders = new Mutex();
export const stock = new Mutex();
const withLock = (lock, work) => lock.runExclusive(work);

stock.runExclusive(() => new Promise((resolve) => setTimeout(resolve, 600_000)));

await withLock(orders, async () => {
  await withLock(stock, () => console.log('reserved'));
});
