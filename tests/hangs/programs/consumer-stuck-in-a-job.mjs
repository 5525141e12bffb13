const jobs = [() => new Promise((resolve) => (globalThis.finish = resolve))];
async function consume() {
  for (;;) {
    if (jobs.length === 0) {
      await new Promise((resolve) => (globalThis.wake = resolve));
    }
    await run(jobs.shift()); // STUCK
  }
}
const run = (job) => job();
await null;
consume();
