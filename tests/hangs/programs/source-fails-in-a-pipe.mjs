import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import zlib from 'node:zlib';

const file = fs.createReadStream('/no/such/file').on('error', () => {});
const unzipped = file.pipe(zlib.createGunzip()); // CULPRIT
await text(unzipped); // STUCK
