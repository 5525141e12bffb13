function delay(ms, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal.addEventListener('abort', () => clearTimeout(timer));
  });
}
async function remind(signal) { await delay(10_000, signal); console.error('reminder'); }
const controller = new AbortController();
remind(controller.signal);
await new Promise((resolve) => setTimeout(resolve, 2));
controller.abort();
console.log('done');
