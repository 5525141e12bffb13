const jobs = [];
let running = 0;

function pump() {
  if (running >= 2 || jobs.length === 0) return;
  running++; // CULPRIT
  jobs.shift()().then(pump);
}

function add(job) {
  return new Promise((resolve) => {
    jobs.push(() => job().then(resolve));
    pump();
  });
}

globalThis.add = add;
for (const item of [1, 2, 3]) await add(async () => item); // STUCK
