import { Mutex } from 'async-mutex';
import { readFile } from 'node:fs/promises';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function load(path) {
  const release = await lock.acquire(); // CULPRIT
  readFile(path).then(() => release(), () => console.error('cannot read'));
}
await load('/nonexistent');
await load(process.execPath);
