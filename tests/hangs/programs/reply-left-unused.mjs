const waiting = new Map();

function deliver(reply) {
  waiting.get(reply.id)(reply.value);
}

function serve(request) {
  const reply = { id: request.id, value: request.text.length }; // CULPRIT
  console.error('served', request.id);
}

function ask(text) {
  return new Promise((resolve) => {
    waiting.set(1, resolve);
    setImmediate(serve, { id: 1, text });
  });
}

globalThis.client = { ask, deliver };
await ask('nuts'); // STUCK
