// The file is not ended because the peer sends no more, which is not the file's fault.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';

const server = net.createServer((peer) => peer.write('half')).listen(0, '127.0.0.1');
await once(server, 'listening');
const file = fs.createWriteStream('/dev/null');
net.connect(server.address().port, '127.0.0.1').pipe(file);
await once(file, 'finish'); // STUCK
