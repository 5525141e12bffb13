import { Mutex } from 'async-mutex';

class Cart {
  #mutex = new Mutex();

  #locked(work) {
    return this.#mutex.runExclusive(work);
  }

  async total() {
    return await this.#locked(() => 0); // CULPRIT
  }

  async checkOut() {
    await this.#locked(async () => {
      console.log(await this.total());
    });
  }
}

export const cart = new Cart();
await cart.checkOut();
