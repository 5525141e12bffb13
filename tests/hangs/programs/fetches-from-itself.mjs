// fetch leaves promises of Node's own pending.
import { once } from 'node:events';
import http from 'node:http';

const server = http.createServer((_, response) => response.end('done')).listen(0, '127.0.0.1');
await once(server, 'listening');
console.log(await (await fetch(`http://127.0.0.1:${server.address().port}/`)).text());
server.close();
