import { ask } from './link.js';

// A worker gets it only after this script has run.
let clone = globalThis.structuredClone;
const { fromBase64 } = /** @type {any} */ (Uint8Array);

/** @type {Rewriter} */
export const rewriter = {
  prepare(module) {
    // V8 announces each copy to the debugger, which so learns the bytes wherever they came from.
    clone ??= globalThis.structuredClone;
    clone(module);
    const [json, bridge, ...pieces] = ask('plan');
    return {
      json: json ?? '{"attachment":"a module","obstacle":"the debugger did not get its bytes"}',
      bridge: fromBase64(bridge ?? ''),
      rewritten: fromBase64(pieces.join('')),
    };
  },
};
