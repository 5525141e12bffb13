class Queue {
  items = []; wake = null;
  async run() {
    for (;;) {
      while (this.items.length) await this.items.shift()();
      await new Promise((resolve) => (this.wake = resolve));
    }
  }
  constructor() { this.loop = this.run(); }
  add(task) { return new Promise((resolve) => { this.items.push(async () => resolve(await task())); this.wake(); }); }
}
new Queue().add(async () => 1).then(() => console.log('done'));
