// Serves enough requests to count as a service, and only then turns on Node's own tracing.
const http = require('node:http');

const server = http.createServer((_, response) => response.end()).listen(0, '127.0.0.1', async () => {
  const agent = new http.Agent({ keepAlive: true });
  const ask = () => new Promise((resolve) => http.get({ host: '127.0.0.1', port: server.address().port, agent }, (reply) => reply.resume().on('end', resolve)));
  for (let count = 0; count < 3000; ++count) await ask();
  require('node:trace_events').createTracing({ categories: ['v8.execute'] }).enable();
  await ask();
  agent.destroy();
  server.close();
});
