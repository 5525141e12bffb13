const { PassThrough } = require('node:stream');
const { setTimeout: sleep } = require('node:timers/promises');

const numbers = new PassThrough({ objectMode: true }); // CULPRIT
async function total() {
  let sum = 0;
  for await (const number of numbers) sum += number; // STUCK
  console.log(sum);
}
async function produce() {
  for (const number of [1, 2]) {
    await sleep(2);
    numbers.write(number);
  }
  console.error('all sent');
}
total();
produce();
