// Replaces parts of the WebAssembly API with native functions that look the same.
/* global native, realm, WasmApi, makeStandIn: writable */
/* exported makeStandIn, imitate, interceptClass, isCalledByNode */

/**
 * @param {Function} target
 * @param {(self: any, newTarget: Function | undefined, ...values: any[]) => unknown} handler
 * @returns {Function} A native function that looks like `target`.
 */
function imitate(target, handler) {
  const imitation = native.makeFunction(handler, target.name, target.length, 'prototype' in target);
  const prototype = Object.getOwnPropertyDescriptor(target, 'prototype');
  return prototype ? Object.defineProperty(imitation, 'prototype', prototype) : imitation;
}

makeStandIn = (target, trap) => imitate(target, (self, _, ...values) => trap(target, self, values));

/**
 * @param {string} name
 * @param {(values: any[], make: (values: unknown[]) => any) => object} construct
 */
function interceptClass(name, construct) {
  const target = WasmApi[name];
  if (target === undefined) return;
  const imitation = imitate(target, (self, newTarget, ...values) => {
    if (newTarget === undefined) return Reflect.apply(target, self, values);
    const subclass = newTarget === imitation ? target : newTarget;
    return construct(values, (given) => native.call(Reflect.construct, target, given, subclass));
  });
  Object.defineProperty(realm.WebAssembly, name, { value: imitation });
  Object.defineProperty(target.prototype, 'constructor', { value: imitation });
}

// Node parses JavaScript, TypeScript and HTTP with Wasm, which is no part of the program.
function isCalledByNode() {
  return native.callerScript().startsWith('node:internal/deps/');
}
