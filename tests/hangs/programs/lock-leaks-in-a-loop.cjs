class Lock {
  #waiting = [];
  #held = false;
  async take() {
    if (this.#held) await new Promise((resolve) => this.#waiting.push(resolve));
    this.#held = true;
  }
  release() {
    this.#held = false;
    this.#waiting.shift()?.();
  }
}
const lock = (globalThis.lock = new Lock());
async function book(seat) {
  await lock.take(); // STUCK
  if (seat < 0) return; // CULPRIT
  lock.release();
}
async function main() {
  const seats = [4, -1, 7];
  while (seats.length) await book(seats.shift());
}
main();
