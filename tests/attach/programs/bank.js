// A service in plain JavaScript, for any host. Its fault is "leak", "deadlock", "cycle" or "none".
class Mutex {
  #locked = false;
  waiting = [];

  async acquire() {
    if (this.#locked) await new Promise((resolve) => this.waiting.push({ resolve })); // INNER
    this.#locked = true;
  }

  release() {
    const next = this.waiting.shift();
    if (next) next.resolve();
    else this.#locked = false;
  }
}

const ledgerLock = new Mutex();
const auditLock = new Mutex();
const pause = () => new Promise((resolve) => setTimeout(resolve, 5));

async function deposit(amount, fault) {
  await pause();
  await ledgerLock.acquire(); // LEAK
  await pause();
  if (amount < 0 && fault === 'leak') return;
  ledgerLock.release();
}

async function transfer(first, second) {
  await first.acquire();
  await pause();
  await second.acquire(); // DEADLOCK
  second.release();
  first.release();
}

let session;

async function logIn(fault) {
  await pause();
  if (fault === 'cycle') await connect(fault);
}

async function connect(fault) {
  session ??= logIn(fault);
  await session; // CYCLE
}

async function settle(fault) {
  await connect(fault);
  const order = fault === 'deadlock' ? [auditLock, ledgerLock] : [ledgerLock, auditLock];
  await deposit(-1, fault);
  await deposit(1, fault);
  await Promise.all([transfer(ledgerLock, auditLock), transfer(...order)]);
  console.log('settled');
}

async function sweep() {
  for (;;) await new Promise((resolve) => setTimeout(resolve, 60_000));
}

globalThis.startBank = (fault, beat) => {
  settle(fault);
  sweep();
  setInterval(beat, 200);
};
