const jobs = [async () => {}];
const signal = { wait: () => new Promise((resolve) => (signal.wake = resolve)) };
globalThis.signal = signal;
async function work() {
  while (true) {
    if (jobs.length > 0) await jobs.shift()();
    else await signal.wait();
  }
}
work();
setTimeout(() => console.log('done'), 5);
