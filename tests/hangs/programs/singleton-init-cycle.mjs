const cache = new Map();
const get = (name) => cache.get(name) ?? cache.set(name, build(name)).get(name);
async function build(name) {
  await null;
  return { needs: await get(name === 'db' ? 'log' : 'db') }; // STUCK
}
await get('db');
