import { Mutex } from 'async-mutex';
import { spawn } from 'node:child_process';

export const lock = new Mutex();
async function build() {
  const release = await lock.acquire(); // HOLDS
  const child = spawn('sleep', ['20']);
  child.on('exit', () => {
    release();
  });
}
await build();
await build();
