import { Mutex } from 'async-mutex';

export const configLock = new Mutex();

export function withConfig(work) {
  return configLock.runExclusive(work);
}
