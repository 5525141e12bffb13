// The deadline's promise stays pending for ever, by design.
async function withDeadline(work) {
  let timer;
  try {
    return await Promise.race([work, new Promise((_, fail) => (timer = setTimeout(fail, 9000)))]);
  } finally {
    clearTimeout(timer);
  }
}
await withDeadline(Promise.resolve());
console.log('done');
