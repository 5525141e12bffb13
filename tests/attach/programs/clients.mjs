// Waits beside a connection to a server that never answers. Usage: clients.mjs SHAPE PORT
import { EventEmitter, once } from 'node:events';
import net from 'node:net';
import { Readable, Transform } from 'node:stream';

async function dial() {
  const socket = net.connect(Number(process.argv[3]), '127.0.0.1').resume();
  await once(socket, 'connect');
  socket.write('hello');
  setInterval(() => console.log('beat'), 400);
  return socket;
}

class Client extends EventEmitter {
  queue = [];

  ask() {
    return new Promise((resolve) => this.queue.push({ resolve }));
  }
}

class Query extends Promise {
  static [Symbol.species] = Promise;

  constructor() {
    let settle;
    super((resolve) => (settle = resolve));
    this.settle = settle;
  }
}

function askerOver(socket) {
  let current;
  socket.on('data', (reply) => reply.length > 99 && current.settle(socket));
  return () => (current = new Query());
}

class Lock {
  waiting = [];

  async acquire() {
    if (this.isTaken) await new Promise((resolve) => this.waiting.push({ resolve }));
    this.isTaken = true;
  }

  release() {
    this.isTaken = false;
    this.waiting.shift()?.resolve();
  }
}

async function send(text) {
  await client.lock.acquire();
  if (!text) return;
  client.socket.write(text);
  client.lock.release();
}

const client = (globalThis.client = new Client());
const shapes = {
  async socketInAField(socket) {
    client.link = socket;
    await client.ask();
  },
  async wrappedSocket(socket) {
    client.connection = { stream: socket };
    await client.ask();
  },
  async socketInAClosure(socket) {
    const ask = askerOver(socket);
    await ask();
  },
  async cursor(socket) {
    Object.assign(client, { socket, cursor: new Readable({ read() {} }) });
    for await (const row of client.cursor) console.log(row);
  },
  async pipeline(socket) {
    client.rows = socket.pipe(new Transform({ transform: (chunk, _, done) => done() }));
    await once(client.rows, 'data');
  },
  async anotherClientInAField(socket) {
    client.cache = { stream: socket };
    await client.ask();
  },
  async closedSocket(socket) {
    client.socket = socket.destroy();
    await client.ask();
  },
  async leakedLock(socket) {
    Object.assign(client, { socket, lock: new Lock() });
    await send('');
    await send('again');
  },
  async timerInSight() {
    const pool = { waiters: [] };
    setInterval(() => pool.waiters.length, 1e6);
    await Client.prototype.ask.call({ queue: pool.waiters });
  },
  async resolverOnItsPromise() {
    client.queue.push(new Query());
    await client.queue[0];
  },
};

await shapes[process.argv[2]](await dial());
