import { once } from 'node:events';
import http from 'node:http';

const server = http.createServer((request, response) => {
  if (request.url === '/health') response.end('up'); // CULPRIT
});
await once(server.listen(0, '127.0.0.1'), 'listening');
await fetch(`http://127.0.0.1:${server.address().port}/status`); // STUCK
