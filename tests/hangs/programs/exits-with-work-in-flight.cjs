const { setTimeout: sleep } = require('node:timers/promises');

setInterval(async () => {
  await sleep(1000);
}, 2);
setTimeout(() => {
  console.log('done');
  process.exit(0);
}, 30);
