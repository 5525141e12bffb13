// A consumer has emptied its queue, and waits for more that will not come.
class Queue {
  items = [];
  push(item) {
    this.items.push(item);
    this.wake?.();
  }
  async take() {
    if (this.items.length === 0) await new Promise((ok) => (this.wake = ok));
    return this.items.shift();
  }
}
const queue = new Queue();
async function main() {
  while (true) {
    const line = await queue.take();
    console.log(line);
  }
}
main().catch(console.error);
setTimeout(() => queue.push('done'), 5);
