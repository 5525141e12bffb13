import { Mutex } from 'async-mutex';

export const lock = new Mutex();
let timer;
async function debounce() {
  clearTimeout(timer);
  const release = await lock.acquire(); // CULPRIT
  timer = setTimeout(() => release(), 50);
}
await debounce();
await debounce();
