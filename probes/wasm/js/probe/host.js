// The recorder's host in a process that has Borescope's probes. The bundle is a hidden script, in a
// function that is given the natives of natives.cpp and the program's built-in objects.
/* global natives, builtins */

export const realm = builtins;

let logId = 0;
let logBytes = 0;

/** @type {Sink} Its pages are views of the spool, so what is stored in them survives SIGKILL. */
export const sink = {
  pageBytes: natives.pageBytes,
  limitBytes: natives.limitBytes,
  newId: natives.newId,
  noteLimit: natives.noteLimit,
  nextPage() {
    logId ||= natives.openLog();
    const buffer = natives.reservePage(logId, logBytes);
    logBytes += natives.pageBytes;
    return buffer && new Uint8Array(buffer);
  },
};

/** @type {Rewriter} */
export const rewriter = { prepare: natives.prepare };

/** @type {Engine} */
export const engine = Object.assign(natives, {
  /** @type {Engine['imitate']} */
  imitate(target, handler) {
    const prototype = Object.getOwnPropertyDescriptor(target, 'prototype');
    const imitation = natives.makeFunction(handler, target.name, target.length, Boolean(prototype));
    return prototype ? Object.defineProperty(imitation, 'prototype', prototype) : imitation;
  },
  /** @type {Engine['instantiate']} */
  instantiate: (api, module, importObject) => api.instantiate(module, importObject),
});
