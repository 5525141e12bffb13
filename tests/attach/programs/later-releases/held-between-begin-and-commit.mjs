import { Mutex } from 'async-mutex';
import { setTimeout as sleep } from 'node:timers/promises';

export const lock = new Mutex();
class Db {
  async begin() {
    await lock.acquire(); // HOLDS
  }
  commit() {
    lock.release();
  }
}
const db = new Db();
async function job() {
  await db.begin();
  await sleep(1e6);
  db.commit();
}
job();
await job();
