import { fork } from 'node:child_process';
import { once } from 'node:events';

const child = fork(new URL('./lib/child-is-stuck-plugin.mjs', import.meta.url));
await once(child, 'message');
