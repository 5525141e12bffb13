// Shutting down on a signal is optional.
async function shutDownOnSignal() {
  await new Promise((ok) => process.once('SIGTERM', ok));
  console.log('shutting down');
}
shutDownOnSignal();
console.log('done');
