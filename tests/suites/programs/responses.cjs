// Asks itself for each kind of answer. Those under /stuck never finish, and the others are healthy.
const events = require('node:events');
const http = require('node:http');
const net = require('node:net');

const jobs = (globalThis.jobs = []);
const news = new events.EventEmitter();
const eventStream = { 'Content-Type': 'text/event-stream' };

const handlers = {
  async '/stuck/written'(response) {
    response.write('[');
    await new Promise((resolve) => jobs.push(resolve));
    response.end(']');
  },
  async '/stuck/dropped'(response) {
    response.flushHeaders();
    await new Promise(() => {});
    response.end();
  },
  '/stuck/head-only'(response) {
    response.writeHead(200);
  },
  async '/fed-by-a-timer'(response) {
    response.write('[');
    setInterval(() => response.write('1,'), 20);
    await new Promise(() => {});
  },
  async '/fed-by-itself'(response) {
    for (;;) {
      response.write('1\n');
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  },
  async '/quiet-feed'(response) {
    response.write('\n');
    for (;;) response.write(await new Promise((resolve) => jobs.push(resolve)));
  },
  async '/quiet-events'(response) {
    response.writeHead(200, eventStream).flushHeaders();
    await events.once(news, 'item');
  },
  async '/until-closed'(response) {
    response.write('\n');
    await events.once(response, 'close');
  },
};

function takeOver(request, socket) {
  if (!request.url.includes('stuck')) socket.write('HTTP/1.1 101 Switching Protocols\r\n\r\n');
}

const server = http.createServer((request, response) => handlers[request.url](response));
server.on('upgrade', takeOver).on('connect', takeOver);
server.on('checkContinue', () => {}).on('checkExpectation', () => {});
server.listen(0, '127.0.0.1', () => {
  const upgrade = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';
  const requests = [
    ...Object.keys(handlers).map((path) => [`GET ${path}`, '']),
    ['GET /stuck/upgrade', upgrade],
    ['GET /upgraded', upgrade],
    ['CONNECT stuck:1', ''],
    ['CONNECT tunnelled:1', ''],
    ['PUT /stuck/continue', 'Expect: 100-continue\r\n'],
    ['PUT /stuck/expectation', 'Expect: more\r\n'],
  ];
  for (const [line, headers] of requests) {
    net.connect(server.address().port, '127.0.0.1').resume().write(`${line} HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n`);
  }
});
