import { EventEmitter, once } from 'node:events';

class Cache extends EventEmitter {
  constructor() {
    super();
    this.emit('ready'); // CULPRIT
  }
}
const cache = new Cache();
await once(cache, 'ready'); // STUCK
