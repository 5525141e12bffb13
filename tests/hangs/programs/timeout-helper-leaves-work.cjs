const withTimeout = (work, ms) => new Promise((resolve, reject) => {
  setTimeout(() => resolve('done'), ms);
  work.then(resolve, reject);
});
async function slow() { await new Promise(() => {}); }
async function main() { console.log(await withTimeout(slow(), 3)); }
main();
