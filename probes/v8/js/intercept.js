/**
 * `args` is an array of the program's, so a trap only indexes it: its iterator may have been replaced.
 * @typedef {(target: any, self: any, args: any[]) => any} Trap
 */

// Node finds its state through the realm of a callback, so a stand-in must be of the program's.
let ProgramProxy = Proxy;

/**
 * A proxy keeps its target's name, length and other properties. A script may have a better way.
 * @type {(target: Function, trap: Trap) => Function}
 */
let makeStandIn = (target, trap) => new ProgramProxy(target, { apply: trap });

/**
 * Routes calls of a method, or of an accessor, through `trap`.
 * @param {any} object
 * @param {PropertyKey} key
 * @param {Trap} trap
 * @param {'value' | 'get' | 'set'} part
 */
function intercept(object, key, trap, part = 'value') {
  const target = object && Reflect.getOwnPropertyDescriptor(object, key)?.[part];
  if (typeof target !== 'function') return;
  Reflect.defineProperty(object, key, { [part]: makeStandIn(target, trap) });
}
