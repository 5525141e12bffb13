let wake;
async function search(text) {
  await new Promise((resolve) => (wake = resolve));
  return text;
}
search('a');
search('ab');
const last = search('abc');
wake();
await last;
console.log('done');
