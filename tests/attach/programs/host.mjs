// host.mjs FAULT [worker]: runs the bank in Node or Deno, and prints a line for each beat.
import process from 'node:process';
import { Worker } from 'node:worker_threads';
import './bank.js';

const [fault, place] = process.argv.slice(2);
if (place === 'worker') new Worker(new URL(import.meta.url), { argv: [fault] });
else globalThis.startBank(fault, () => console.log('beat'));
