// shapes.mjs SHAPE: a wait of each shape that a heap can hold. Its marker names the stuck line.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const replies = new Map();
const reply = () => new Promise((resolve) => replies.set(`s3cr${3}t ${replies.size}`, resolve)); // made
const bus = new EventEmitter();

async function ask() {
  const answer = await reply(); // ask
  return answer;
}

async function* pages() {
  yield await reply(); // generator
}

const shapes = {
  async all() {
    await Promise.allSettled([sleep(1), Promise.any([ask(), ask()])]);
  },
  async race() {
    await Promise.race([ask(), ask()]).finally(() => {});
  },
  async adoption() {
    await (async () => ask())().then((answer) => answer);
  },
  async generator() {
    console.log(await pages().next());
  },
  async event() {
    await once(bus, 'ready'); // event
  },
  async processEvent() {
    await new Promise((resolve) => process.once('config-loaded', resolve)); // process
  },
  async signal() {
    await once(process, 'SIGTERM');
  },
  async trouble() {
    await new Promise((resolve) => bus.once('error', resolve));
  },
  async onlyFails() {
    await new Promise((_, reject) => bus.once('error', reject)); // fails
  },
  async timer() {
    await sleep(1e6); // timer
  },
  async host() {
    await Atomics.waitAsync(new Int32Array((bus.memory = new SharedArrayBuffer(4))), 0, 0).value; // host
  },
  async dropped() {
    bus.kept = new Promise(() => 0);
    await bus.kept; // dropped
  },
  async many() {
    const twice = async (early) => {
      if (early) await reply(); // early
      await reply(); // late
    };
    await Promise.all([...Array.from({ length: 500 }, () => twice()), twice(bus)]);
  },
  async lostRace() {
    await Promise.race([ask(), sleep(1)]);
  },
  async moving() {
    for (let step = 0; step < 1e6; ++step) await sleep(50);
    console.log('arrived');
  },
  async unreferenced() {
    await new Promise((resolve) => setTimeout(resolve, 1e6).unref());
  },
  async polls() {
    while (!bus.ready) await new Promise((resolve) => setTimeout(resolve, 20));
  },
  async both() {
    shapes.moving();
    await ask();
  },
};

setInterval(() => console.log('beat', bus.listenerCount('ready')), 200);
if (process.argv[2] === 'module') await reply(); // module
shapes[process.argv[2]]();
