// The flag is set by a timer, which cannot fire while the loop spins.
let ready = false;
setTimeout(() => (ready = true), 5);
function waitUntilReady() {
  while (!ready); // CULPRIT
}
async function start() {
  await null;
  waitUntilReady();
}
await start(); // STUCK
