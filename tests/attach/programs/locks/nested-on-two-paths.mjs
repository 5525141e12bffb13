import { Semaphore } from 'async-mutex';

export const slots = new Semaphore(2);
async function thumbnail() {
  await slots.runExclusive(() => 1); // CULPRIT
}
async function preview() {
  await slots.runExclusive(() => 2); // CULPRIT
}
await Promise.all([
  slots.runExclusive(async () => await thumbnail()),
  slots.runExclusive(async () => await preview()),
]);
