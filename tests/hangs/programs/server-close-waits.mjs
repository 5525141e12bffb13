import { once } from 'node:events';
import net from 'node:net';
const server = net.createServer(() => {}).listen(0, '127.0.0.1'); // CULPRIT
await once(server, 'listening');
net.connect(server.address().port, '127.0.0.1'); // CULPRIT
await once(server, 'connection');
await new Promise((resolve) => server.close(resolve)); // STUCK
