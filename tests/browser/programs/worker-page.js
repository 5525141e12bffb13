// Compiles the ledger as it streams in, and has a worker run it into its trap.
const module = await WebAssembly.compileStreaming(fetch('ledger.wasm'));
const worker = new Worker('worker.js', { type: 'module' });
worker.postMessage(module);
try {
  eval('1');
} catch (error) {
  console.log(error.name);
}
worker.onmessage = () => close();
worker.onerror = (event) => {
  console.log(event.message);
  worker.postMessage('done');
};
