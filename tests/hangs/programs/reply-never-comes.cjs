// Replies are matched by id, and this one comes back as a string.
const pending = new Map();
function call(id) {
  setTimeout(() => pending.get(String(id))?.('reply'), 5); // CULPRIT
  return new Promise((ok) => pending.set(id, ok));
}
module.exports = { call };
async function main() {
  console.log(await call(7)); // STUCK
}
main().catch(console.error);
