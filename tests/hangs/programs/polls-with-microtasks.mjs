// Awaiting a settled promise never lets the timer fire.
let ready = false;
setTimeout(() => (ready = true), 5);
async function waitUntilReady() {
  while (!ready) await Promise.resolve(); // CULPRIT
}
await waitUntilReady(); // STUCK
