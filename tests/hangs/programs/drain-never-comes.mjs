import { once } from 'node:events';
import { Writable } from 'node:stream';
const sink = new Writable({ write(_, __, next) { next(); } });
sink.write('small');
await once(sink, 'drain'); // STUCK
