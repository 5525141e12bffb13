import { Readable } from 'node:stream';

const rows = Readable.from([1, 2, 3, 4]);
const finished = new Promise((resolve) => rows.on('end', resolve));
rows.on('data', (row) => {
  if (row === 2) rows.pause(); // CULPRIT
});
await finished; // STUCK
