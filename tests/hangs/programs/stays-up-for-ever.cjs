async function main() {
  console.log('done');
}
async function keepAlive() {
  await new Promise(() => {});
}
keepAlive();
main();
