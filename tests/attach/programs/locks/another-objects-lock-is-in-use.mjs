import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

class Account {
  mutex = new Mutex();

  async audit() {
    await this.mutex.runExclusive(async () => {
      await sleep(1e6); // HOLDS
    });
  }

  async balance() {
    return await this.mutex.runExclusive(() => 1);
  }

  async compare(other) {
    await this.mutex.runExclusive(async () => console.log(await other.balance()));
  }
}
export const [ann, bob] = [new Account(), new Account()];
bob.audit();
await ann.compare(bob);
