// holders.mjs: waits whose resolvers lie near their waiters, among things that must not be touched.
import { EventEmitter } from 'node:events';

class Gate {
  #waiting = new Set();
  get trap() {
    throw process.exit(9);
  }
  pass() {
    return new Promise((resolve) => this.#waiting.add(() => resolve()));
  }
}

const proxy = new Proxy({}, { ownKeys: () => process.exit(9) });
const sparse = Object.defineProperty([], 3, { get: () => process.exit(9) });
const ledgerLock = { queue: [], proxy, sparse, error: new Error(), environment: process.env };
const sessions = Object.create(null);
Error.prepareStackTrace = () => process.exit(9);

async function lock() {
  await new Promise((resolve, reject) => ledgerLock.queue.push({ reject, resolve }));
}

async function gated(gate) {
  await gate.pass();
}

function listen() {
  let bus = null;
  bus = new EventEmitter();
  return async function waits() {
    await new Promise((resolve) => bus.once('ready', resolve));
    return waits;
  };
}

async function keyed() {
  await new Promise((resolve) => (sessions[`s3cr${3}t`] = resolve));
}

globalThis.kept = [new Gate(), listen()];
lock();
gated(globalThis.kept[0]);
globalThis.kept[1]();
keyed();
setInterval(() => console.log('beat', [ledgerLock, sessions].length), 200);
await new Promise((resolve) => (ledgerLock.shutDown = resolve));
const unset = () => unset;
