#!/usr/bin/env node
'use strict';
// Starts the program from this platform's package, and ends as that does.

const { spawn } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { constants } = require('node:os');
const path = require('node:path');

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`borescope: ${message}`);
  process.exit(2);
}

/**
 * @param {string} file
 * @returns {{version: string, optionalDependencies: Record<string, string>}}
 */
function readManifest(file) {
  return JSON.parse(readFileSync(file, 'utf8'));
}

const { version, optionalDependencies } = readManifest(path.join(__dirname, 'package.json'));
const platform = `${process.platform}-${process.arch}`;

/**
 * @param {string} name Of a package.
 * @param {string} program
 * @param {string} purpose
 */
function find(name, program, purpose) {
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    fail(`${purpose} the package ${name}. Install it beside this one: npm install ./${name}-${version}.tgz`);
  }
  const found = readManifest(manifest).version;
  if (found !== version) fail(`this is version ${version}, but ${name} is ${found}: install the same one of both`);
  return path.join(path.dirname(manifest), 'bin', program);
}

if (!(`borescope-${platform}` in optionalDependencies)) {
  const supported = Object.keys(optionalDependencies).map((name) => name.slice('borescope-'.length));
  fail(`this package runs on ${supported.join(' and ')}, and not on ${platform}.`);
}
const program = find(`borescope-${platform}`, 'borescope', 'on Linux with glibc, the programs are in');
const words = process.argv.slice(2);
const env = { ...process.env };
if (words[0] === 'view' && !words.includes('--help') && !words.includes('-h')) {
  env.BORESCOPE_VIEWER = find(`borescope-view-${platform}`, 'borescope-view', 'the viewer is large, so it is in');
  env.BORESCOPE_PROGRAM = program;
}

const child = spawn(program, words, { stdio: 'inherit', env });
/** @type {NodeJS.Signals[]} */
const passedOn = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
for (const signal of passedOn) process.on(signal, () => child.kill(signal));
child.on('error', (error) => fail(`cannot start ${program}, which needs Linux with glibc: ${error.message}`));
child.on('exit', (status, signal) => {
  if (!signal) process.exit(status);
  // A shell script stops after Ctrl-C only if its command died of it.
  if (signal === 'SIGINT') process.removeAllListeners(signal).kill(process.pid, signal);
  process.exitCode = 128 + constants.signals[signal];
});
