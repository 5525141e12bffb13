let tail = Promise.resolve();
function lock() {
  let unlock;
  const before = tail;
  tail = new Promise((resolve) => (unlock = resolve));
  return before.then(() => unlock);
}
async function write(text) {
  const unlock = await lock(); // STUCK
  if (!text) return; // CULPRIT
  unlock();
}
async function main() {
  await write('');
  await write('a');
  console.log('done');
}
main();
