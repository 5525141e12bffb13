async function send(writable, text) {
  await writable.getWriter().write(text); // STUCK
}
const relay = new TransformStream();
await send(relay.writable, 'first'); // CULPRIT
console.log(await relay.readable.getReader().read());
