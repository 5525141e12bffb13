import genericPool from 'generic-pool';

const pool = genericPool.createPool({ create: async () => ({}), destroy: async () => {} }, { max: 2 });
async function query(sql) {
  const connection = await pool.acquire(); // CULPRIT
  if (!sql) throw new Error('no statement');
  await pool.release(connection);
}
for (const sql of ['a', '', '']) await query(sql).catch(() => {});
await query('b'); // STUCK
