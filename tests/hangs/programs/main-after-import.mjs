import('node:os').then(async ({ cpus }) => {
  await new Promise((resolve) => cpus().length < 0 && resolve()); // STUCK
  console.log('done');
});
