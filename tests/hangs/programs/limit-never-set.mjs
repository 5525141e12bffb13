class Runner {
  #limit; // CULPRIT
  #running = 0;
  #jobs = [];

  add(job) {
    return new Promise((resolve) => {
      this.#jobs.push(() => job().then(resolve));
      this.#pump();
    });
  }

  #pump() {
    while (this.#running < this.#limit && this.#jobs.length > 0) {
      this.#running++;
      this.#jobs.shift()().finally(() => {
        this.#running--;
        this.#pump();
      });
    }
  }
}

globalThis.runner = new Runner(2);
await globalThis.runner.add(async () => 1); // STUCK
