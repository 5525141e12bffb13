const { setTimeout: sleep } = require('node:timers/promises');

sleep(5).then(() => console.log('done'));
sleep(60_000, null, { ref: false }).then(() => process.exit(1));
