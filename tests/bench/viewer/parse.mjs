// Prints the seconds that JSON.parse alone takes on a file: by the clock, then of CPU.
import { readFileSync } from 'node:fs';
import process from 'node:process';

const text = readFileSync(process.argv[2], 'utf8');
const usage = process.cpuUsage();
const start = process.hrtime.bigint();
JSON.parse(text);
const seconds = Number(process.hrtime.bigint() - start) / 1e9;
const { user, system } = process.cpuUsage(usage);
process.stdout.write(`${seconds} ${(user + system) / 1e6}\n`);
