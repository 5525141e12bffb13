// A watchdog ends the process, and the reason is the wait that it gave up on.
setTimeout(() => process.exit(3), 50);
async function main() {
  await new Promise(() => {}); // STUCK
  console.log('done');
}
main();
