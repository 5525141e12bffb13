async function descend(depth) {
  await null;
  if (depth === 0) await new Promise((resolve) => (globalThis.bottom = resolve));
  await descend(depth - 1);
}
await descend(Number(process.argv[2]));
