// Neither input of the race can settle.
async function mirror() {
  await new Promise(() => {}); // STUCK
}
await Promise.any([mirror(), mirror()]);
