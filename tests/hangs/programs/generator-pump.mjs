const takers = [];
async function* changes() {
  while (true) yield await new Promise((resolve) => takers.push(resolve));
}
async function mirror(into) {
  for await (const change of changes()) into.push(change);
}
const copy = [];
mirror(copy).catch(console.error);
await new Promise((resolve) => setTimeout(resolve, 2));
takers.shift()('first');
await new Promise((resolve) => setTimeout(resolve, 2));
if (copy.length === 1) console.log('done');
