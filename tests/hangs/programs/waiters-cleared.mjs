const waiting = new Map();
const ask = (id) => new Promise((resolve) => waiting.set(id, resolve));
const answer = (id) => waiting.get(id)?.();
function reconnect() {
  waiting.clear(); // CULPRIT
}
setTimeout(reconnect, 2);
setTimeout(answer, 6, 1);
await ask(1); // STUCK
