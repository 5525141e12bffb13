import { Readable, Transform, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

const skipBlank = new Transform({ // CULPRIT
  objectMode: true,
  transform(line, encoding, callback) {
    if (line === '') return;
    callback(null, line);
  },
});
await pipeline(Readable.from(['a', '', 'b']), skipBlank, new Writable({ objectMode: true, write: (c, e, done) => done() })); // STUCK
