import { storeLock } from './store.mjs';

export async function importRows(rows) {
  const release = await storeLock.acquire(); // CULPRIT
  if (rows.length === 0) {
    return 0;
  }
  release();
  return rows.length;
}
