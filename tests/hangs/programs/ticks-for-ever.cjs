// process.nextTick starves the timer in the same way.
async function main() {
  await new Promise((ok) => setTimeout(ok, 5)); // STUCK
}
function poll() {
  process.nextTick(poll); // CULPRIT
}
main();
poll();
