// The server accepts the connection and says nothing.
import { once } from 'node:events';
import net from 'node:net';

const server = net.createServer(() => {}).listen(0, '127.0.0.1');
await once(server, 'listening');
const socket = net.connect(server.address().port, '127.0.0.1');
await once(socket, 'data'); // STUCK
