let stop;
const stopped = new Promise((resolve) => (stop = resolve));
process.on('SIGTERM', stop);
async function main() {
  await new Promise((resolve) => setTimeout(resolve, 2));
  console.log('done');
}
main();
stopped.then(() => console.error('stopping'));
