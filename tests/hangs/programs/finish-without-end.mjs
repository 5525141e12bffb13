import fs from 'node:fs';
import { finished } from 'node:stream/promises';

const log = fs.createWriteStream('/dev/null'); // CULPRIT
log.write('hello');
await finished(log); // STUCK
