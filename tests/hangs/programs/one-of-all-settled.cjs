// One job of five forgets to report a failure.
function job(id) {
  return new Promise((ok) => { // CULPRIT
    setTimeout(() => id !== 3 && ok(id), 5);
  });
}
(async () => {
  const results = await Promise.allSettled([1, 2, 3, 4, 5].map(job)); // STUCK
  console.log(results);
})();
