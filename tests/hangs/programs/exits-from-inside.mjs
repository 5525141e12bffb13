// process.exit() leaves every await above it pending.
async function main() {
  await new Promise((ok) => setTimeout(ok, 5));
  console.log('done');
  process.exit(0);
}
await main();
