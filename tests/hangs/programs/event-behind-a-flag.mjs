import { EventEmitter, once } from 'node:events';

class Index extends EventEmitter {
  load(entries) {
    setTimeout(() => {
      if (entries.length > 0) this.#finish(); // CULPRIT
    }, 2);
  }
  #finish() {
    this.emit('loaded');
  }
}
const index = new Index();
index.load([]);
await once(index, 'loaded'); // STUCK
