// The worker is still in its top-level await when it is told to go.
import { once } from 'node:events';
import { Worker, isMainThread, parentPort } from 'node:worker_threads';

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url));
  console.log(...(await once(worker, 'message')));
  await worker.terminate();
} else {
  parentPort.postMessage('done');
  await once(parentPort, 'message');
}
