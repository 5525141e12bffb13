/** @typedef {(target: Function, self: any, args: any[]) => any} Trap */

// Node finds its state through the realm of a callback, so a stand-in must be of the program's.
let ProgramProxy = Proxy;

/**
 * Routes calls of a method through `trap`. A proxy keeps its name, length and other properties.
 * @param {any} object
 * @param {PropertyKey} key
 * @param {Trap} trap
 */
function intercept(object, key, trap) {
  const property = object && Reflect.getOwnPropertyDescriptor(object, key);
  if (typeof property?.value !== 'function') return;
  Reflect.defineProperty(object, key, { value: new ProgramProxy(property.value, { apply: trap }) });
}
