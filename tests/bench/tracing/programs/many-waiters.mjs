const gate = new Promise((resolve) => (globalThis.open = resolve));
async function pass() {
  await gate;
}
await Promise.all(Array.from({ length: Number(process.argv[2]) }, pass));
