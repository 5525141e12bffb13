// Copies the decoder, and gives each of its checks a switch that turns it off.
//
//   add_switches.mjs FOLDER FILE...
//
// A check is one of these:
// - an alternative of a condition that leads to a refusal;
// - a conjunct of a predicate, such as one part of subtyping or of the fast path;
// - a report that no condition of its own guards;
// - one call of a function that checks, such as the `pop` of one instruction's operands.

import fs from 'node:fs';
import path from 'node:path';
import process from 'node:process';

/** @typedef {{ start: number, end: number }} Span */
/** @typedef {Span & { wrapper: 'objects' | 'allows' | 'checking' }} Check */

const REPORT = String.raw`(?:[\w.]+\.)?(?:fail|fail_with|fail_at_end)\(`;
const CHECKERS = [
  'pop', 'pop_any', 'pop_reference', 'require_subtype', String.raw`check_(?!counts)\w+`, 'in_range', 'find',
  'find_type', 'find_label', 'find_tag', 'memory_address', 'read_index', 'read_function_type_index',
  'read_segment_flags', 'read_target', 'read_constant', String.raw`(?:reader_?|payload)\.(?:flags|count|name|reference_type)`,
];
/** How the files that report nothing refuse. @type {Record<string, string>} */
const OTHER_REFUSALS = {
  'skim.cpp': 'return (?:false|kBottom|kOutOfRange);',
  'type_registry.cpp': 'return false;',
  'utf8.h': 'break;|return at;',
};
const HAVE_PREDICATES = ['skim.cpp', 'type_registry.cpp', 'type_section.cpp'];

/**
 * The text with its comments and literals blanked, so that offsets stay the same.
 * @param {string} text
 */
function codeOf(text) {
  return text.replace(/\/\/.*|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])+'/g, (found) => ' '.repeat(found.length));
}

/**
 * Where `mark` first stands outside brackets, or else where the brackets around `start` close.
 * @param {string} code
 * @param {number} start
 * @param {string} [mark]
 */
function scan(code, start, mark) {
  for (let at = start, depth = 0; ; at++) {
    if (depth === 0 && mark && code.startsWith(mark, at)) return at;
    if ('([{'.includes(code[at])) depth++;
    if (at === code.length || (')]}'.includes(code[at]) && depth-- === 0)) return at;
  }
}

/**
 * @param {string} code
 * @param {Span} span
 * @param {string} operator
 * @returns {Span[]}
 */
function split(code, { start, end }, operator) {
  const at = scan(code, start, operator);
  return at >= end ? [{ start, end }] : [{ start, end: at }, ...split(code, { start: at + operator.length, end }, operator)];
}

/**
 * @param {string} code
 * @param {string} name
 * @returns {Check[]}
 */
function checksIn(code, name) {
  /** @type {Check[]} */
  const checks = [];
  const refusal = new RegExp(
    String.raw`^\)\s*(?:\[\[unlikely\]\]\s*)?\{?\s*(?:${OTHER_REFUSALS[name] ?? String.raw`(?:return )?(?=${REPORT}|ModuleError\{)`})`,
  );
  const guarded = new Set();
  for (const { index } of code.matchAll(/\bif \(/g)) {
    const end = scan(code, index + 4);
    const body = refusal.exec(code.slice(end));
    if (!body) continue;
    guarded.add(end + body[0].length);
    const condition = split(code, { start: index + 4, end }, ';').at(-1) ?? { start: end, end };
    for (const span of split(code, condition, '||')) checks.push({ ...span, wrapper: 'objects' });
  }
  for (const { index } of HAVE_PREDICATES.includes(name) ? code.matchAll(/\breturn /g) : []) {
    const whole = { start: index + 7, end: scan(code, index + 7, ';') };
    const conjuncts = split(code, whole, '&&');
    const isPredicate = conjuncts.length > 1 || (name === 'type_registry.cpp' && split(code, whole, '==').length > 1);
    if (!isPredicate || ['?', '||'].some((other) => split(code, whole, other).length > 1)) continue;
    // These two only act.
    const asks = (/** @type {Span} */ span) => !/^\s*(push|leave)\(/.test(code.slice(span.start, span.end));
    for (const span of conjuncts.filter(asks)) checks.push({ ...span, wrapper: 'allows' });
  }
  const calls = new RegExp(String.raw`(?<![\w.:>])(?:${REPORT}|(?:${CHECKERS.join('|')})\()`, 'g');
  for (const { index, 0: call } of name in OTHER_REFUSALS ? [] : code.matchAll(calls)) {
    const isDefinition = code[code.lastIndexOf('\n', index) + 1] !== ' ';
    if (isDefinition || guarded.has(index)) continue;
    checks.push({ start: index, end: scan(code, index + call.length) + 1, wrapper: 'checking' });
  }
  return checks.sort((a, b) => a.start - b.start || b.end - a.end);
}

const [folder, ...files] = process.argv.slice(2);
/** @type {string[]} */
const table = [];
fs.mkdirSync(path.join(folder, 'core/wasm'), { recursive: true });
for (const file of files) {
  const name = path.basename(file);
  const text = fs.readFileSync(file, 'utf8');
  const pieces = [...text.split(''), ''];
  const closers = pieces.map(() => '');
  const openers = pieces.map(() => '');
  for (const { start, end, wrapper } of checksIn(codeOf(text), name)) {
    const isCall = wrapper === 'checking';
    openers[start] += ` fuzz::switches::${wrapper}(${table.length}, ${isCall ? '[&] { return ' : 'bool('}`;
    closers[end] = (isCall ? '; })' : '))') + closers[end];
    const source = text.slice(start, end);
    const line = text.slice(0, start + source.search(/\S/)).split('\n').length;
    table.push(`{"${name}:${line}", ${JSON.stringify(source.trim().replace(/\s+/g, ' '))}},`);
  }
  const switched = pieces
    .map((piece, at) => closers[at] + openers[at] + piece)
    .join('')
    .replace(/^void ByteReader::fail\(.*\{$/gm, '$& if (ok() && fuzz::switches::loses_report()) return;');
  fs.writeFileSync(path.join(folder, 'core/wasm', name), `#include "fuzz/mutants/switches.h"\n${switched}`);
}
fs.writeFileSync(
  path.join(folder, 'checks.cpp'),
  `#include "fuzz/mutants/switches.h"
namespace borescope::fuzz::switches {
constexpr Check kTable[] = {\n${table.join('\n')}\n};
const std::span<const Check> kChecks = kTable;
}\n`,
);
