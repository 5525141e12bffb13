const { Semaphore } = require('async-mutex');

class Crawler {
  slots = new Semaphore(2);

  async crawl(pages) {
    for (const page of pages) {
      const [, release] = await this.slots.acquire(); // CULPRIT
      if (page.endsWith('.pdf')) continue;
      await Promise.resolve(page);
      release();
    }
  }
}
globalThis.crawler = new Crawler();
globalThis.crawler.crawl(['a.pdf', 'b.html', 'c.pdf', 'd.html']);
