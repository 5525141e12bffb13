const state = { ready: false };
function load(items) { if (items.length) state.ready = true; } // CULPRIT
async function main() {
  load([]);
  while (!state.ready) await new Promise((resolve) => setTimeout(resolve, 20)); // STUCK
  console.log('done');
}
main();
