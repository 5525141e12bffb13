import { EventEmitter, once } from 'node:events';
const conn = new EventEmitter();
once(conn, 'error').then(() => process.exit(1));
setTimeout(() => conn.emit('open'), 1);
await once(conn, 'open');
console.log('done');
