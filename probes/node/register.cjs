'use strict';
// Under `borescope run`, every Node and each of its workers loads this before the program.

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');

/** @returns {string} The main module's file, or nothing if there is none. */
function entryFile() {
  try {
    return threads.isMainThread && process.argv[1] ? require.resolve(path.resolve(process.argv[1])) : '';
  } catch {
    return '';
  }
}

function attach() {
  const probe = path.join(__dirname, `probe-v8-${process.versions.v8.split('.', 2).join('.')}.so`);
  const variables = /** @type {Record<string, unknown>} */ (process.config.variables);
  const isUsualBuild = process.versions.v8.includes('-node.') && !variables.v8_enable_pointer_compression;
  if (!isUsualBuild || !fs.existsSync(probe)) {
    if (threads.isMainThread) process.dlopen({ exports: {} }, path.join(__dirname, 'untraced.so'));
    return;
  }
  const addon = { exports: /** @type {any} */ ({}) };
  process.dlopen(addon, probe);
  addon.exports.attach(entryFile(), threads.threadId, {
    process,
    threads,
    register: __filename,
    events: require('node:events'),
    timers: require('node:timers'),
    vm: require('node:vm'),
    childProcess: require('node:child_process'),
    asyncHooks: require('node:async_hooks'),
    channels: require('node:diagnostics_channel'),
    inspector: process.features.inspector ? require('node:inspector') : null,
    module: require('node:module'),
    net: require('node:net'),
    stream: require('node:stream'),
    url: require('node:url'),
    entry: entryFile(),
    fs,
  });
}

// Takes out what was added to bring this script here, so that the program finds its own options.
function hideWayIn() {
  const { env, execArgv } = process;
  const option = /^--require "(?:[^"\\]|\\.)*borescope\/register\.cjs"( |$)/.exec(env.NODE_OPTIONS ?? '');
  if (option) env.NODE_OPTIONS = option.input.slice(option[0].length);
  if (option && option[1] === '') delete env.NODE_OPTIONS;
  while (/^--require=.*borescope\/register\.cjs$/.test(execArgv[0])) execArgv.shift();
  if (!('BORESCOPE_ADDED' in env)) return;
  for (const name of ['BORESCOPE_ADDED', 'BORESCOPE_SPOOL', 'BORESCOPE_SPOOL_LINK']) delete env[name];
}

try {
  attach();
} catch (error) {
  fs.writeSync(2, `borescope: Node ${process.version} runs untraced: ${error}\n`);
}
hideWayIn();
delete require.cache[__filename];
