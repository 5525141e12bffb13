// A few seconds of parsing, sorting, allocation, timers and file reads.
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';

let total = 0;
for (let round = 0; round < 2500; round++) {
  const rows = Array.from({ length: 1000 }, (_, id) => ({ id, name: `row ${(id * 7919 + round) % 1009}` }));
  total += JSON.parse(JSON.stringify(rows)).sort((a, b) => (a.name < b.name ? -1 : 1))[0].id;
  total += (await readFile(new URL(import.meta.url))).length;
  await nextTurn();
}
console.log(total);
