const takers = (globalThis.takers = []);
const take = () => new Promise((resolve) => takers.push(resolve));
async function consume() {
  while (true) {
    try {
      const job = await take();
      await job(); // STUCK
    } catch (error) {
      console.error(error);
    }
  }
}
consume();
takers.shift()(() => new Promise((resolve) => (globalThis.finish = resolve)));
