const http = require('node:http');
const server = http.createServer((_, response) => response.end('x'));
server.listen(0, '127.0.0.1', async () => {
  await new Promise((resolve) => { // STUCK
    http.get({ host: '127.0.0.1', port: server.address().port }, (response) => response.on('end', resolve)); // CULPRIT
  });
  console.log('done');
});
