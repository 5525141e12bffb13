// Gives every kind of event something to record.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';

// (module (func (export "f")))
const bytes = Uint8Array.from(atob('AGFzbQEAAAABBAFgAAADAgEABwUBAWYAAAoEAQIACw=='), (letter) => letter.charCodeAt(0));

console.log('main');
await once(new Worker('console.log("worker")', { eval: true }), 'exit');
execFileSync(process.execPath, ['-e', 'console.log("child")']);
console.log('main again');

new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f();
await WebAssembly.instantiate(bytes);
await WebAssembly.compileStreaming(new Response(bytes, { headers: { 'content-type': 'application/wasm' } }));

for (let round = 0; round < 300; round++) globalThis.garbage = new Array(10_000).fill(round);
process.on('unhandledRejection', () => {});
Promise.reject(new Error('nobody handles this'));
await sleep(20);
