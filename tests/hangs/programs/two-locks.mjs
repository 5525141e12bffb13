// Two tasks take two locks in opposite orders.
class Lock {
  tail = Promise.resolve();
  async run(work) {
    const before = this.tail;
    let release;
    this.tail = new Promise((ok) => (release = ok));
    await before;
    try {
      return await work();
    } finally {
      release();
    }
  }
}
const [accounts, ledger] = [new Lock(), new Lock()];
const pause = () => new Promise((ok) => setTimeout(ok, 5));
async function transfer(first, second) {
  await first.run(async () => {
    await pause();
    await second.run(pause); // STUCK
  });
}
await Promise.all([transfer(accounts, ledger), transfer(ledger, accounts)]);
