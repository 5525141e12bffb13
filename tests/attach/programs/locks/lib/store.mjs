import { Mutex } from 'async-mutex';

export const storeLock = new Mutex();
