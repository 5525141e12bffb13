// awkward.cjs HOW: a process that is hard to ask.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const { Worker } = require('node:worker_threads');

const beat = () => fs.writeSync(1, 'beat\n');
const ways = {
  idle() {},
  handler: () => process.on('SIGUSR1', () => {}),
  opened: () => require('node:inspector').open(0),
  listens() {
    const server = net.createServer().listen(0, '127.0.0.1', () => fs.writeFileSync('port', `${server.address().port}\n`));
  },
  spins() {
    beat();
    while (Math.random() < 2); // SPINS
  },
  blocks: () => execSync('echo beat; while [ ! -e go ]; do sleep 0.1; done', { stdio: 'inherit' }),
  parksAWorker: () => new Worker('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', { eval: true }),
  fakesTimers: () => (globalThis.setImmediate = () => {}),
  runsItsOwnTimers() {
    const due = [];
    globalThis.setImmediate = (callback) => due.push(callback);
    setInterval(() => {
      (async () => await null)();
      due.shift()?.();
    }, 20);
  },
  keepsALongArray: () => (globalThis.kept = new Array(1e6).fill({})),
  keepsALongString: () => (globalThis.kept = JSON.stringify('x'.repeat(1e7)).toUpperCase()),
  breaks: () => setInterval(() => eval('debugger'), 20),
};
ways[process.argv[2]]();
setInterval(beat, 300);
