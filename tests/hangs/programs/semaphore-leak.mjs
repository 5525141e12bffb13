class Semaphore {
  free = 2;
  waiting = [];
  async acquire() {
    if (this.free > 0) return void this.free--;
    await new Promise((resolve) => this.waiting.push(resolve));
  }
  release() {
    if (this.waiting.length) this.waiting.shift()();
    else this.free++;
  }
}
const slots = new Semaphore();
async function convert(file) {
  await slots.acquire(); // STUCK
  if (file.endsWith('.tmp')) return;
  slots.release();
}
for (const file of ['a.tmp', 'b.png', 'c.tmp', 'd.png']) await convert(file);
