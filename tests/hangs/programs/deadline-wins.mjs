// The work is abandoned when its deadline passes, and the program handles that.
async function work() {
  await new Promise(() => {});
}
function withDeadline(promise) {
  return new Promise((ok, fail) => {
    setTimeout(fail, 5);
    promise.then(ok, fail);
  });
}
await withDeadline(work()).catch(() => console.log('done'));
