// Says that it is ready, and waits for a signal. It handles those that its arguments name.
for (const signal of process.argv.slice(2)) {
  process.on(signal, () => {
    console.log('got', signal);
    if (signal === 'SIGTERM' || signal === 'SIGINT') process.exit(7);
    require('node:fs').writeFileSync('ready', '');
  });
}
setTimeout(() => console.log('was never stopped'), 100_000);
require('node:fs').writeFileSync('ready', '');
