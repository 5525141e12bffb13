import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

async function watchSettings() {
  while (true) {
    await readFile(new URL(import.meta.url));
    await sleep(5000, null, { ref: false });
  }
}
watchSettings();
await sleep(50);
console.log('done');
