setInterval(() => {}, 1000);
const warm = (cache) => new Promise((resolve) => cache.size && resolve()); // CULPRIT
await warm(new Map()); // STUCK
process.send('ready');
