// Replaces parts of the WebAssembly API with native functions that look the same.
/* global native, realm, WasmApi */
/* exported imitate, intercept, interceptClass, isCalledByNode */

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

/**
 * @param {object} holder
 * @param {string} name
 * @param {'value' | 'get' | 'set'} part
 * @param {(target: any, self: any, values: any[]) => unknown} apply
 */
function intercept(holder, name, part, apply) {
  const target = Object.getOwnPropertyDescriptor(holder, name)?.[part];
  if (target === undefined) return;
  const imitation = imitate(target, (self, _, ...values) => apply(target, self, values));
  Object.defineProperty(holder, name, { [part]: imitation });
}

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
