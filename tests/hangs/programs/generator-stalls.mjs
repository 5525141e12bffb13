// A paginator waits for a page that nobody fetches.
const pages = new Map();
async function* rows() {
  yield 1;
  yield await new Promise((ok) => pages.set('next', ok)); // STUCK
}
async function total() {
  let sum = 0;
  for await (const row of rows()) sum += row;
  return sum;
}
console.log(await total());
