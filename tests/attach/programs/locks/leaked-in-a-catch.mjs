import genericPool from 'generic-pool';

export const pool = genericPool.createPool({ create: async () => ({}), destroy: async () => {} }, { max: 1 });
async function save(text) {
  const client = await pool.acquire(); // CULPRIT
  try {
    client.last = JSON.parse(text);
  } catch (error) {
    return error.message;
  }
  await pool.release(client);
  return 'saved';
}
await save('{');
await save('1');
