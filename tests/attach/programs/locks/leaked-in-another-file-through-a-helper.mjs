import { importRows } from './lib/import-rows.mjs';
import { storeLock } from './lib/store.mjs';

function exportRows() {
  return storeLock.runExclusive(() => console.log('exported'));
}

await importRows([]);
await exportRows();
