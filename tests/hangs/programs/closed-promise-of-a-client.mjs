import { EventEmitter, once } from 'node:events';

class Client extends EventEmitter {
  constructor() {
    super();
    once(this, 'close').then(() => console.error('connection closed'));
  }
  async ping() {}
}
await new Client().ping();
console.log('done');
