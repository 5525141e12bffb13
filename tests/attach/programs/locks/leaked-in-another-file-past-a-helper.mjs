import { importRows } from './lib/import-rows.mjs';
import { storeLock } from './lib/store.mjs';

const exclusively = (work) => storeLock.runExclusive(work);

await importRows([]);
await exclusively(() => console.log('exported'));
