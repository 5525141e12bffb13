let tail = Promise.resolve();
function enqueue(task) {
  return (tail = tail.then(task));
}
await enqueue(async () => {
  await enqueue(async () => {}); // STUCK
});
