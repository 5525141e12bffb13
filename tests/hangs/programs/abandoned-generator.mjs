// A generator is asked for a value that it never gets, and the program has moved on.
async function* updates() {
  yield 1;
  await new Promise(() => {});
}
const stream = updates();
await stream.next();
stream.next();
console.log('done');
