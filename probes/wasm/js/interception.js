// Replaces parts of the WebAssembly API with native functions that look the same.
import { engine, realm } from '#host';
import { WasmApi } from './values.js';

/**
 * Routes calls of a method, or of an accessor, through `trap`.
 * @param {object} object
 * @param {string} key
 * @param {Trap} trap
 * @param {'value' | 'get' | 'set'} part
 */
export function intercept(object, key, trap, part = 'value') {
  const target = Reflect.getOwnPropertyDescriptor(object, key)?.[part];
  if (typeof target !== 'function') return;
  const imitation = engine.imitate(target, (self, _, ...values) => trap(target, self, values));
  Reflect.defineProperty(object, key, { [part]: imitation });
}

/**
 * @param {string} name
 * @param {(values: any[], make: (values: unknown[]) => any) => object} construct
 */
export function interceptClass(name, construct) {
  const target = WasmApi[name];
  if (target === undefined) return;
  const imitation = engine.imitate(target, (self, newTarget, ...values) => {
    if (newTarget === undefined) return Reflect.apply(target, self, values);
    const subclass = newTarget === imitation ? target : newTarget;
    return construct(values, (given) => engine.call(Reflect.construct, target, given, subclass));
  });
  Object.defineProperty(realm.WebAssembly, name, { value: imitation });
  Object.defineProperty(target.prototype, 'constructor', { value: imitation });
}

// Node parses JavaScript, TypeScript and HTTP with Wasm, which is no part of the program.
export function isCalledByNode() {
  return engine.callerScript().startsWith('node:internal/deps/');
}
