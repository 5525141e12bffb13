import { importRows } from './lib/import-rows.mjs';
import { storeLock } from './lib/store.mjs';

await importRows([]);
await storeLock.runExclusive(() => console.log('exported'));
