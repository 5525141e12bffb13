// The worker's handler is stuck, so its reply never comes.
import { once } from 'node:events';
import { Worker, isMainThread, parentPort } from 'node:worker_threads';

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url));
  worker.postMessage('job');
  await once(worker, 'message');
} else {
  parentPort.on('message', async () => {
    await new Promise(() => {}); // STUCK
    parentPort.postMessage('done');
  });
}
