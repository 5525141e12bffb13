// rewrite.mjs FOLDER PROGRAM...: writes each program again in ways that keep its meaning, as
// FOLDER/PROGRAM/WAY.EXTENSION. A way that changes nothing is left out.
import fs from 'node:fs';
import path from 'node:path';
import esbuild from 'esbuild';
import ts from 'typescript';

/** Replaces each outermost node for which `edit` returns text. */
function edited(source, edit) {
  const file = ts.createSourceFile('program.js', source, ts.ScriptTarget.Latest, true);
  let [result, at] = ['', 0];
  (function visit(node) {
    const text = edit(node);
    if (!text) return void ts.forEachChild(node, visit);
    result += source.slice(at, node.getStart()) + text;
    at = node.end;
  })(file);
  return result + source.slice(at);
}

const has = (node, test) => test(node) || Boolean(ts.forEachChild(node, (child) => !ts.isFunctionLike(child) && has(child, test)));
const isForAwait = (node) => ts.isForOfStatement(node) && Boolean(node.awaitModifier);
const waits = (node) => has(node, (inner) => ts.isAwaitExpression(inner) || isForAwait(inner));
const isPlainFor = (node) => ts.isForStatement(node) && !node.initializer && !node.incrementor;
const conditionOf = (loop) => (ts.isWhileStatement(loop) ? loop.expression : loop.condition)?.getText() ?? 'true';
const isBodyOfAsync = (node) => ts.isBlock(node) && ts.isFunctionLike(node.parent) && !node.parent.asteriskToken;

function otherLoop(node) {
  if (ts.isWhileStatement(node)) return `for (; ${conditionOf(node).replace(/^true$/, '')}; ) ${node.statement.getText()}`;
  return isPlainFor(node) && `while (${conditionOf(node)}) ${node.statement.getText()}`;
}

function recursion(node) {
  const isLoop = ts.isWhileStatement(node) || isPlainFor(node);
  if (!isLoop || !isBodyOfAsync(node.parent) || node.parent.statements.at(-1) !== node || !waits(node)) return false;
  if (has(node, ts.isBreakOrContinueStatement)) return false;
  const exit = conditionOf(node) === 'true' ? '' : `if (!(${conditionOf(node)})) return;`;
  return `const round = async () => { ${exit}\n${node.statement.getText()}\nreturn round(); };\nreturn round();`;
}

function thenForAwait(node) {
  if (!isBodyOfAsync(node)) return false;
  for (const statement of node.statements) {
    const [declaration] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
    const value = declaration?.initializer ?? (ts.isExpressionStatement(statement) && statement.expression);
    if (!value || !ts.isAwaitExpression(value) || waits(value.expression)) continue;
    const { text } = node.getSourceFile();
    const [before, rest] = [text.slice(node.getStart(), statement.getStart()), text.slice(statement.end, node.end)];
    return `${before}return Promise.resolve(${value.expression.getText()}).then(async (${declaration?.name.getText() ?? ''}) => {${rest}); }`;
  }
  return false;
}

function statementAfterLoop(node) {
  const isLoop = ts.isWhileStatement(node) || isPlainFor(node) || isForAwait(node);
  return isLoop && ts.isBlock(node.parent) && waits(node) && `${node.getText()}\nglobalThis.onLoopEnd?.();`;
}

function asModule(source) {
  return `import { createRequire } from 'node:module';
const [require, module, __filename] = [createRequire(import.meta.url), {}, import.meta.filename];
${source}`;
}

function asCommonJs(source) {
  const body = source
    .replace(/^import (\w+) from ('.*');/gm, 'const $1 = require($2).default ?? require($2);')
    .replace(/^import (.*) from ('.*');/gm, 'const $1 = require($2);')
    .replace(/(const \{[^}]*)\b as \b/g, '$1: ')
    .replaceAll('import.meta.url', "require('node:url').pathToFileURL(__filename)");
  return `(async () => {\n${body}\n})();`;
}

const [folder, ...programs] = process.argv.slice(2);
for (const program of programs) {
  const source = fs.readFileSync(program, 'utf8');
  const extension = path.extname(program);
  const ways = {
    [`loop${extension}`]: edited(source, otherLoop),
    [`recursion${extension}`]: edited(source, recursion),
    [`then${extension}`]: edited(source, thenForAwait),
    [`statement${extension}`]: edited(source, statementAfterLoop),
    [`minified${extension}`]: esbuild.transformSync(source, {
      minify: true, sourcemap: 'inline', sourcefile: program, format: extension === '.mjs' ? 'esm' : 'iife',
    }).code,
    ...(extension === '.cjs' ? { 'module.mjs': asModule(source) } : { 'commonjs.cjs': asCommonJs(source) }),
  };
  const own = path.join(folder, path.basename(program));
  fs.mkdirSync(own, { recursive: true });
  for (const [name, text] of Object.entries(ways)) {
    if (text !== source) fs.writeFileSync(path.join(own, name), text);
  }
}
