import { spawn } from 'node:child_process';
import { once } from 'node:events';

const child = spawn('sleep', ['5']);
globalThis.child = child;
setTimeout(() => child.kill(), 20); // CULPRIT
await once(child, 'message'); // STUCK
