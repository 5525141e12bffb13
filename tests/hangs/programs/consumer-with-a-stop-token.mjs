const takers = (globalThis.takers = []);
const take = () => new Promise((resolve) => takers.push(resolve));
async function consume() {
  while (true) {
    const job = await take();
    if (job === null) break;
    await job();
  }
}
consume();
takers.shift()(async () => {});
await new Promise((resolve) => setTimeout(resolve, 10));
console.log('done');
