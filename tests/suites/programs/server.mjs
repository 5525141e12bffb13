// server.mjs http|express|fastify FILE [HEAP MEGABYTES]: serves on loopback, and writes "PID PORT" to FILE.
import fs from 'node:fs';
import http from 'node:http';

const [framework, addressFile, megabytes] = process.argv.slice(2);
const exportJobs = new Map();
globalThis.users = [];

async function findUser(id) {
  await new Promise(setImmediate);
  return { id, name: `user ${id}` };
}

async function handle(url) {
  const user = await findUser(url.length);
  if (url.startsWith('/export')) {
    await new Promise((resolve) => exportJobs.set(user.id, { resolve })); // STUCK
  }
  return JSON.stringify(user);
}

const servers = {
  http: () => http.createServer(async (request, response) => response.end(await handle(request.url))),
  async express() {
    const app = (await import('express')).default();
    app.get('/:page', async (request, response) => response.send(await handle(request.url)));
    return http.createServer(app);
  },
  async fastify() {
    const app = (await import('fastify')).default();
    app.get('/:page', (request) => handle(request.url));
    await app.ready();
    return app.server;
  },
};

while (process.memoryUsage().heapUsed < megabytes * 2 ** 20) {
  globalThis.users.push(Array.from({ length: 10_000 }, (_, id) => ({ id, name: `user ${id}`, tags: [id] })));
}
const server = await servers[framework]();
server.keepAliveTimeout = 0; // A heap snapshot can take longer.
server.listen(0, '127.0.0.1', () => fs.writeFileSync(addressFile, `${process.pid} ${server.address().port}\n`));
process.on('SIGUSR2', () => process.exit());
