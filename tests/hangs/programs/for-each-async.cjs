const save = (id) => new Promise((resolve) => { if (id !== 2) setTimeout(resolve, 2); }); // CULPRIT
let saved = 0;
[1, 2, 3].forEach(async (id) => {
  await save(id); // STUCK
  if (++saved === 3) console.log('done');
});
