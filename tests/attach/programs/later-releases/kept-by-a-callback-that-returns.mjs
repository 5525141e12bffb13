import { Mutex } from 'async-mutex';
import { open, close } from 'node:fs';

export const lock = new Mutex();
setInterval(() => {}, 500);
async function touch(path) {
  const release = await lock.acquire(); // CULPRIT
  open(path, (error, fd) => {
    if (error) return console.error('no file');
    close(fd, () => release());
  });
}
await touch('/nonexistent');
await touch(process.execPath);
