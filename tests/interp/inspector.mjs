// Steps a function in V8's debugger, and prints the state before each instruction as a line of JSON.
// Usage: node inspector.mjs MODULE FIRST_OFFSET EXPORT [ARG...]

import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector';

const [path, firstOffset, name, ...args] = process.argv.slice(2);
const session = new Session();
session.connect();

/**
 * On this thread's own session, the answer comes before post() returns.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function post(method, parameters = {}) {
  let answer;
  session.post(method, parameters, (error, result) => {
    if (error) throw error;
    answer = result;
  });
  return answer;
}

// Runs in the paused frame. Floats are given as the bits of a double, to keep the sign of zero.
const readValues = `[locals, stack].map((list) => {
  const texts = [];
  for (let index = 0; list[index] !== undefined; index++) {
    const { type, value } = list[index];
    const bits = () => new BigUint64Array(new Float64Array([value]).buffer)[0];
    texts.push(type + ' ' + (type[0] === 'f' && type[1] !== 'u' ? bits() : value));
  }
  return texts;
})`;

let scriptId = '';
let breakpointId = '';
session.on('Debugger.scriptParsed', ({ params }) => {
  if (params.url.startsWith('wasm://')) scriptId = params.scriptId;
});
session.on('Debugger.paused', ({ params: { callFrames } }) => {
  if (breakpointId) post('Debugger.removeBreakpoint', { breakpointId });
  breakpointId = '';
  if (callFrames[0].location.scriptId !== scriptId) return post('Debugger.resume');
  const [locals, stack] = post('Debugger.evaluateOnCallFrame', {
    callFrameId: callFrames[0].callFrameId,
    expression: readValues,
    returnByValue: true,
  }).result.value;
  const offsets = callFrames
    .filter((frame) => frame.location.scriptId === scriptId)
    .map((frame) => frame.location.columnNumber);
  console.log(JSON.stringify({ offsets, locals, stack }));
  post('Debugger.stepInto');
});

post('Debugger.enable');
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)));
const location = { scriptId, lineNumber: 0, columnNumber: Number(firstOffset) };
({ breakpointId } = post('Debugger.setBreakpoint', { location }));
/** @type {Function} */ (exports[name])(...args.map(Number));
