class Batcher {
  pending = [];
  add(item) {
    return new Promise((resolve) => {
      this.pending.push({ item, resolve });
      if (this.pending.length >= 3) this.flush(); // CULPRIT
    });
  }
  flush() {
    for (const { item, resolve } of this.pending.splice(0)) resolve(item);
  }
}
const batcher = new Batcher();
await Promise.all([1, 2, 3, 4].map((item) => batcher.add(item))); // STUCK
