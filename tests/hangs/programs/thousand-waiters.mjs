// A thousand callers wait for one gate.
const gate = {};
gate.promise = new Promise((ok) => (gate.open = ok)); // CULPRIT
async function pass() {
  await gate.promise; // STUCK
}
await Promise.all(Array.from({ length: 1000 }, pass));
