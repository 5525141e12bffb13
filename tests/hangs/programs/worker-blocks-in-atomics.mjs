import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url));
  await once(worker, 'message');
} else {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); // STUCK
  parentPort.postMessage('ready');
}
