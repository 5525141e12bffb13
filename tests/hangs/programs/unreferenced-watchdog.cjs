async function watchdog() {
  await new Promise((resolve) => setTimeout(resolve, 60_000).unref());
  console.error('took too long');
  process.exit(1);
}
async function main() {
  await new Promise((resolve) => setTimeout(resolve, 5));
  console.log('done');
}
watchdog();
main();
