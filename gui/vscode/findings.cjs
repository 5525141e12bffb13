'use strict';
// Turns the report of `borescope why --json` into problems on the lines of local files.

const fs = require('node:fs');
const path = require('node:path');

/**
 * @typedef {{file: string, line: number, column: number}} Place Counted from 1.
 * @typedef {{what: string, at: Place | null}} Clue
 * @typedef {{what: string, at: Place}} PlacedClue
 * @typedef {{cause: string, summary: string, advice: string, chain: (Place | null)[], origin: Place | null,
 *   culprit: Clue[], evidence: Clue[]}} Finding
 * @typedef {{verdict: string, findings: Finding[], limits: string[]}} Report
 * @typedef {{at: Place, message: string, cause: string, severity: 'Error' | 'Warning' | 'Information',
 *   related: PlacedClue[]}} Problem
 */

/** @param {string} file */
function isFile(file) {
  return path.isAbsolute(file) && fs.existsSync(file) && fs.statSync(file).isFile();
}

/**
 * A trace from another machine names another checkout: the folder that, taken for ours, has the most
 * of its files here. One for all of them, since many a file is called index.js.
 * @param {string[]} files
 * @param {string} folder
 * @returns {(file: string) => string}
 */
function relocation(files, folder) {
  let best = (/** @type {string} */ file) => file;
  const score = (/** @type {typeof best} */ move) => files.map(move).filter(isFile).length;
  if (score(best) > 0) return best;
  const checkouts = files.flatMap((file) => {
    const names = file.split('/node_modules/')[0].split('/');
    return names.map((_, index) => `${names.slice(0, index + 1).join('/')}/`);
  });
  for (const checkout of new Set(checkouts)) {
    const move = (/** @type {string} */ file) => (file.startsWith(checkout) ? path.join(folder, file.slice(checkout.length)) : file);
    if (score(move) > score(best)) best = move;
  }
  return best;
}

/**
 * @param {Finding} finding
 * @returns {Record<'culprits' | 'waits' | 'others', Clue[]>}
 */
function cluesOf({ culprit, chain, origin, evidence }) {
  return {
    culprits: culprit,
    waits: chain.map((at, index) => ({ what: index === chain.length - 1 ? 'stuck here' : 'awaits', at })),
    others: [{ what: 'the promise was made here', at: origin }, ...evidence],
  };
}

/**
 * For each finding, one on the line that most likely needs the change, and one where the user's own
 * code waits. A finding with no place in a local file goes on the trace.
 * @param {Report} report
 * @param {string} trace
 * @param {string} folder The checkout here.
 * @returns {Problem[]}
 */
function problemsOf(report, trace, folder) {
  const files = report.findings.flatMap((finding) => Object.values(cluesOf(finding)).flat()).flatMap(({ at }) => at?.file ?? []);
  const move = relocation([...new Set(files)], folder);
  /** @type {(clues: Clue[]) => PlacedClue[]} */
  const local = (clues) => clues.flatMap(({ what, at }) => (at && isFile(move(at.file)) ? { what, at: { ...at, file: move(at.file) } } : []));

  return report.findings.flatMap((finding) => {
    const [culprits, waits, others] = Object.values(cluesOf(finding)).map(local);
    const wait = waits.findLast(({ at }) => !at.file.includes('/node_modules/')) ?? waits.at(-1);
    const [culprit] = culprits;
    const first = culprit ?? wait ?? others.at(0);
    const lead = culprit ? `${culprit.what[0].toUpperCase()}${culprit.what.slice(1)}.\n` : '';
    /** @type {Problem} */
    const problem = {
      at: first?.at ?? { file: trace, line: 1, column: 1 },
      message: `${lead}${finding.summary}\n${finding.advice}`.trim(),
      cause: finding.cause,
      severity: report.verdict === 'hung' ? 'Error' : 'Warning',
      related: [...culprits, ...waits, ...others].filter((clue) => clue !== first),
    };
    if (!culprit || !wait || (wait.at.file === culprit.at.file && wait.at.line === culprit.at.line)) return [problem];
    return [problem, { ...problem, at: wait.at, message: 'This wait did not end.', severity: 'Information', related: [culprit] }];
  });
}

module.exports = { problemsOf };
