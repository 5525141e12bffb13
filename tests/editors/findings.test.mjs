// What the VS Code extension makes of real reports.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { problemsOf } from '../../gui/vscode/findings.cjs';
import { borescope } from './client.mjs';

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'findings é ')));
after(() => fs.rmSync(scratch, { recursive: true }));

const [recorded, moved] = ['on CI', 'at home'].map((name) => path.join(scratch, name));
const trace = path.join(scratch, 'hung.json');
fs.mkdirSync(path.join(recorded, 'node_modules/lock'), { recursive: true });
fs.writeFileSync(
  path.join(recorded, 'node_modules/lock/index.mjs'),
  `const lock = { held: false, queue: [] };
  export async function acquire() {
    if (lock.held) await new Promise((resolve) => lock.queue.push(resolve));
    lock.held = true;
  }
  export function release() {
    lock.held = false;
    lock.queue.shift()?.();
  }`,
);
fs.writeFileSync(
  path.join(recorded, 'index.mjs'),
  `import { acquire, release } from 'lock/index.mjs';
  await acquire();
  if (process.argv.length > 9) release();
  await acquire();`,
);
spawnSync(borescope, ['run', '-o', trace, 'index.mjs'], { cwd: recorded });
const report = JSON.parse(spawnSync(borescope, ['why', '--json', trace]).stdout.toString());

/** @param {string} folder */
function placesIn(folder) {
  const name = (/** @type {{file: string, line: number}} */ at) => `${path.relative(folder, at.file)}:${at.line}`;
  return problemsOf(report, trace, folder).map(({ at, severity, related }) => ({
    problem: `${severity} ${name(at)}`,
    files: [...new Set(related.map((clue) => path.relative(folder, clue.at.file)))],
  }));
}

test("a finding is on its culprit and on the user's own wait, wherever the checkout is now", () => {
  const expected = [
    { problem: 'Error index.mjs:2', files: ['index.mjs', 'node_modules/lock/index.mjs'] },
    { problem: 'Information index.mjs:4', files: ['index.mjs'] },
  ];
  assert.deepEqual(placesIn(recorded), expected);
  assert.ok(problemsOf(report, trace, recorded)[0].message.endsWith(report.findings[0].advice));
  fs.renameSync(recorded, moved);
  assert.deepEqual(placesIn(moved), expected);

  // A package's index.mjs is not the project's.
  fs.rmSync(path.join(moved, 'node_modules'), { recursive: true });
  assert.deepEqual(problemsOf(report, trace, moved)[0].related.filter(({ what }) => what === 'stuck here'), []);
  fs.rmSync(path.join(moved, 'index.mjs'));
  assert.deepEqual(placesIn(moved), [{ problem: 'Error ../hung.json:1', files: [] }]);
});
