import http from 'node:http';

const server = http.createServer((request, response) => response.end('x'.repeat(100)));
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

function ping(port) {
  return new Promise((resolve) => {
    http.get({ host: '127.0.0.1', port }, (response) => {
      response.on('end', resolve); // CULPRIT
    });
  });
}
await ping(server.address().port); // STUCK
server.close();
