import { writeFileSync } from 'node:fs';

setInterval(() => {}, 1000);
writeFileSync(process.argv[2], `${process.pid}`);
await new Promise((resolve) => (globalThis.ready = resolve));
