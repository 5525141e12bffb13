const takers = [];
const take = () => new Promise((resolve) => takers.push(resolve));
async function consume() {
  await take();
  return consume();
}
consume();
takers.shift()();
await new Promise((resolve) => setTimeout(resolve, 10));
console.log('done');
