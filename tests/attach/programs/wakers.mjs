// Waits whose resolver no global reaches, but only suspended calls. Usage: wakers.mjs SHAPE
import { execFileSync } from 'node:child_process';
import { open } from 'node:fs/promises';
import { PassThrough, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

function deferred() {
  const job = {};
  job.promise = new Promise((resolve) => (job.resolve = resolve));
  return job;
}

async function finishAfter(begin, job) {
  await begin(); // waker
  job.resolve();
}

async function waitOn(begin) {
  const job = deferred();
  finishAfter(begin, job);
  await job.promise;
  console.log(job);
}

const shapes = {
  timer: () => waitOn(() => sleep(1e6)),
  call: () => waitOn(async () => await sleep(1e6)),
  operation() {
    execFileSync('mkfifo', ['fifo']);
    return waitOn(() => open('fifo'));
  },
  async stream() {
    const output = new PassThrough();
    finishAfter(() => sleep(1e6), { resolve: output.end.bind(output) });
    for await (const chunk of output) console.log(chunk);
  },
  async sharedScope() {
    const job = deferred();
    sleep(1e6).then(() => job.resolve());
    await job.promise;
  },
  async onlyRejects() {
    let giveUp;
    const job = {};
    job.promise = new Promise((resolve, reject) => ([job.resolve, giveUp] = [resolve, reject]));
    finishAfter(sleep.bind(null, 1e6), { resolve: giveUp });
    await job.promise;
    console.log(job);
  },
  async ownTimer() {
    const job = deferred();
    await Promise.all([job.promise, sleep(1e6)]);
    job.resolve();
  },
  async slowWriter() {
    await finished(new Writable({ write: (chunk, _, done) => setTimeout(done, 1e6) }).end('x'));
  },
};

setInterval(() => console.log('beat'), 400);
await shapes[process.argv[2]]();
