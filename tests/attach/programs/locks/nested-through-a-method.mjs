import { Mutex } from 'async-mutex';

class Cache {
  #lock = new Mutex();

  get(key) {
    return this.#lock.runExclusive(() => key); // CULPRIT
  }

  async refresh(key) {
    await this.#lock.runExclusive(async () => {
      await this.get(key);
    });
  }
}
export const cache = new Cache();
await cache.refresh('a');
