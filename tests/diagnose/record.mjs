// record.mjs BORESCOPE PROGRAM OUTPUT [SECONDS]: traces a program of tests/hangs, and keeps only
// what the diagnosis reads, with this checkout's path taken out.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';

const [borescope, program, output, seconds = '100'] = process.argv.slice(2);
const tests = path.dirname(import.meta.dirname);
const whole = `${output}.whole`;
// With room to spare, no collection takes a stuck promise before the end.
spawnSync(borescope, ['run', '-o', whole, '--timeout', seconds, '--', 'node', '--min-semi-space-size=64', program], {
  cwd: path.join(tests, 'hangs/programs'),
});
const { metadata } = JSON.parse(fs.readFileSync(whole, 'utf8'));
fs.rmSync(whole);
for (const table of ['processes', 'modules', 'native_stacks']) delete metadata.borescope.tables[table];
const text = JSON.stringify({ traceEvents: [], metadata });
fs.writeFileSync(output, gzipSync(text.replaceAll(`${tests}/hangs/programs`, '/app').replaceAll(tests, '').replaceAll(path.dirname(tests), '')));
