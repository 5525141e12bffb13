// The last stream of a pipeline has no reader, so the writer never gets its 'drain'.
import { once } from 'node:events';
import { PassThrough } from 'node:stream';

const sink = new PassThrough({ highWaterMark: 16 }); // CULPRIT
async function writeAll() {
  for (let i = 0; i < 100; i++) {
    if (!sink.write('0123456789')) await once(sink, 'drain'); // STUCK
  }
}
await writeAll();
