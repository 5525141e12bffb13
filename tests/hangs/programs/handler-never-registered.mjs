import { EventEmitter } from 'node:events';

const waiting = [];
const link = new EventEmitter();

function onLinkOpen() {
  link.emit('reply', 'pong');
}

function onLinkReply(text) {
  waiting.shift()(text);
}

link.on('open', onLinkOpen); // CULPRIT
setImmediate(() => link.emit('open'));
globalThis.state = { link, waiting };
await new Promise((resolve) => waiting.push(resolve)); // STUCK
