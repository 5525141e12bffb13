// What a probe asks V8 directly, as nearly as JavaScript can.
import { renameCaller } from '../errors.js';
import { hash } from './hash.js';
import { ask, clockOffset } from './link.js';

/** @type {any} */
export const realm = { ArrayBuffer, Object, Promise, RangeError, WebAssembly };

// Through this key of any function that the recorder has replaced, others reach the recorder.
const KEY = Symbol.for('borescope');
/** @type {{recorder?: Recorder}} */
export const exposed = {};

const { imports } = WebAssembly.Module;
const { apply } = Reflect;
const encoder = new TextEncoder();
const milliseconds = performance.now.bind(performance);
const origin = performance.timeOrigin - clockOffset;
/** @type {WeakMap<object, ReturnType<Engine['peek']>>} */
const settled = new WeakMap();

/**
 * @param {Function} target
 * @param {unknown[]} values
 */
function call(target, ...values) {
  try {
    return target(...values);
  } catch (thrown) {
    engine.thrown = thrown;
    throw thrown;
  }
}

/** @type {Engine['instantiate']} */
function instantiate(api, module, importObject) {
  /** @type {ReturnType<Engine['peek']>} */
  let outcome;
  try {
    outcome = { state: 'fulfilled', value: new api.Instance(module, importObject) };
  } catch (error) {
    renameCaller(error, 'Instance', 'instantiate');
    outcome = { state: 'rejected', value: error };
  }
  const promise = new realm.Promise(
    (/** @type {Function} */ resolve, /** @type {Function} */ reject) =>
      (outcome.state === 'fulfilled' ? resolve : reject)(outcome.value),
  );
  settled.set(promise, outcome);
  return promise;
}

/** @type {Engine} */
export const engine = {
  hasMultiMemory: true,
  now: () => Math.floor((origin + milliseconds()) * 1e4),
  call,
  enter: call,
  callApart: call,
  thrown: undefined,
  imitate(target, handler) {
    return new Proxy(target, {
      apply: (_, self, values) => handler(self, undefined, ...values),
      construct: (_, values, newTarget) => /** @type {object} */ (handler(undefined, newTarget, ...values)),
      get: (_, key, receiver) => (key === KEY ? exposed.recorder : Reflect.get(target, key, receiver)),
    });
  },
  instantiate,
  peek(promise) {
    const known = settled.get(promise);
    if (known !== undefined) return known;
    const [state = 'pending', value] = ask('promise', promise);
    return { state, value };
  },
  untrack() {},
  setControl() {},
  doubleStack() {},
  toUtf8: (text) => encoder.encode(text).buffer,
  hash,
  /** @returns {value is WebAssembly.Module} */
  isModule(value) {
    if (typeof value !== 'object' || ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return false;
    try {
      apply(imports, undefined, [value]);
      return true;
    } catch {
      return false;
    }
  },
  isError: /** @type {any} */ (Error).isError,
  callerScript: () => '',
  recorderOf: (external) => /** @type {any} */ (external.constructor)?.[KEY],
};
