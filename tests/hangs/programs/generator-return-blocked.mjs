const listeners = [];
async function* messages() {
  for (;;) yield await new Promise((resolve) => listeners.push(resolve)); // CULPRIT
}
const stream = messages();
await Promise.race([stream.next(), new Promise((resolve) => setTimeout(resolve, 10))]);
await stream.return(); // STUCK
