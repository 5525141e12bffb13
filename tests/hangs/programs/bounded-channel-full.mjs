class Channel {
  items = []; writers = [];
  async put(item) {
    if (this.items.length >= 2) await new Promise((resolve) => this.writers.push(resolve));
    this.items.push(item);
  }
  take() { this.writers.shift()?.(); return this.items.shift(); }
}
const channel = new Channel();
for (const item of [1, 2, 3]) await channel.put(item); // STUCK
while (channel.items.length) channel.take();
