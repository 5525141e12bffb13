async function main() {
  await new Promise((resolve) => { if (process.env.NEVER_SET) resolve(); }); // STUCK
}
Promise.resolve().then(main);
