import { Mutex } from 'async-mutex';

export const lock = new Mutex();
setInterval(() => {}, 500);
class Session {
  async start() { this.release = await lock.acquire(); } // HOLDS
  stop() { this.release(); }
}
const first = new Session();
await first.start();
setTimeout(() => first.stop(), 1e6);
await new Session().start();
