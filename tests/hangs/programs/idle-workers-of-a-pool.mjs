class Pool {
  jobs = []; idle = []; closed = false;
  constructor(size) { this.workers = Array.from({ length: size }, () => this.#work()); }
  async #work() {
    while (!this.closed) {
      const job = this.jobs.shift() ?? (await new Promise((resolve) => this.idle.push(resolve)));
      job.resolve(await job.task());
    }
  }
  run(task) {
    return new Promise((resolve) => (this.idle.length ? this.idle.pop()({ task, resolve }) : this.jobs.push({ task, resolve })));
  }
}
const pool = new Pool(2);
console.log(await pool.run(async () => 'done'));
