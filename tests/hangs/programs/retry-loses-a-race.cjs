const { setTimeout: sleep } = require('node:timers/promises');

async function askMirror(answers) {
  await new Promise((resolve) => answers && setTimeout(resolve, 2));
  return 'done';
}
Promise.any([askMirror(false), askMirror(true)]).then(console.log);
