import { once } from 'node:events';
import http from 'node:http';

const lookUp = (key) => new Promise((resolve) => key === '/a' && resolve('found')); // CULPRIT
const server = http.createServer(async (request, response) => {
  response.end(await lookUp(request.url)); // STUCK
});
await once(server.listen(0, '127.0.0.1'), 'listening');
await new Promise((resolve) => http.get({ host: '127.0.0.1', port: server.address().port, path: '/b' }, resolve));
