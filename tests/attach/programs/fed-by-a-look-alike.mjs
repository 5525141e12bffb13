// Another library's `pipe` listens for 'drain', and not for 'unpipe'.
import { once } from 'node:events';
import { Writable } from 'node:stream';

export const sink = new Writable({ write: (chunk, encoding, done) => done() });
sink.on('drain', () => sink.end('the rest'));
await once(sink, 'finish');
