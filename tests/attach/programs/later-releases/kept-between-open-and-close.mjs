class Semaphore {
  #free;
  #waiting = [];
  constructor(size) { this.#free = size; }
  async acquire() {
    if (this.#free > 0) { this.#free--; return; }
    await new Promise((resolve) => this.#waiting.push(resolve));
  }
  release() {
    const next = this.#waiting.shift();
    if (next) next(); else this.#free++;
  }
}
class Printer {
  gate = new Semaphore(1);
  async open() { await this.gate.acquire(); } // CULPRIT
  close() { this.gate.release(); }
}
export const printer = new Printer();
async function print(pages) {
  await printer.open(); // CULPRIT
  if (pages === 0) return; // CULPRIT
  printer.close();
}
for (const pages of [2, 0, 1]) await print(pages);
