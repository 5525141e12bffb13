class Channel {
  items = [];
  push(item) { this.items.push(item); this.wake?.(); }
  async *[Symbol.asyncIterator]() {
    while (true) {
      while (this.items.length) yield this.items.shift();
      await new Promise((resolve) => (this.wake = resolve));
    }
  }
}
const channel = new Channel();
async function main() {
  let sum = 0;
  for await (const item of channel) sum += item; // STUCK
  console.log(sum);
}
main();
channel.push(1);
