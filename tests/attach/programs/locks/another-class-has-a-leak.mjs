import { Mutex } from 'async-mutex';

class Drafts {
  mutex = new Mutex();

  async save(text) {
    const release = await this.mutex.acquire();
    if (!text) return;
    release();
  }
}
class Uploads {
  mutex = new Mutex();

  async send() {
    const release = await this.mutex.acquire();
    setTimeout(() => release(), 1e6);
  }
}
export const [drafts, uploads] = [new Drafts(), new Uploads()];
await uploads.send();
await uploads.send();
