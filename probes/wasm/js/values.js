// Writes the values and exceptions that cross between Wasm and its host.
import { engine, realm } from '#host';
import {
  CODE, EXCEPTION, put, putBigInt, putFloat32, putFloat64, putLeb, putNumber, putOwner, spoil,
} from './host_log.js';

// The letters of core/recording/module_plan.cpp.
export const TYPE = Object.freeze({
  i32: 105,
  i64: 108,
  f32: 102,
  f64: 100,
  function: 99,
  reference: 114,
  other: 120, // JavaScript has no value for it.
});

// As it was before we, or the program, replaced any of it.
/** @type {typeof WebAssembly & Record<string, any>} */
export const WasmApi = Object.create(null, Object.getOwnPropertyDescriptors(realm.WebAssembly));
const { is: hasTag, getArg } = WasmApi.Exception.prototype;
const { RangeError: RealmRangeError } = realm;

// One object is three different things to Wasm, as an externref, a funcref or an exception.
/** @type {WeakMap<object, number>} */
export const referenceIds = new WeakMap();
/** @type {WeakMap<object, number | Owner>} */
export const functionIds = new WeakMap();
/** @type {WeakMap<object, number>} */
const exceptionIds = new WeakMap();
export const identities = { count: 0 };

/** @type {{tag: object, owner: Owner, params: number[]}[]} */
export const knownTags = [];

/**
 * @param {unknown} value
 * @returns {value is object}
 */
export function isObject(value) {
  return typeof value === 'object' ? value !== null : typeof value === 'function';
}

/**
 * @param {WeakMap<object, number | Owner>} ids
 * @param {object} object
 * @returns {boolean} Whether it has crossed before.
 */
function putIdentity(ids, object) {
  const id = ids.get(object);
  if (id === undefined) {
    ids.set(object, identities.count++);
    put(CODE.new);
    return false;
  }
  if (typeof id === 'number') {
    put(CODE.known);
    putLeb(id);
  } else {
    put(CODE.function);
    putLeb(id.instance);
    putLeb(id.index);
  }
  return true;
}

/** @param {unknown} value */
function putReference(value) {
  if (isObject(value)) {
    putIdentity(referenceIds, value);
  } else if (typeof value === 'number' && Object.is((value << 1) >> 1, value)) {
    // any.convert_extern makes an i31 of such a number.
    put(CODE.i31);
    putLeb(value & 0x7fffffff);
  } else {
    put(value === null ? CODE.null : CODE.primitive);
  }
}

/**
 * @param {number} type
 * @param {any} value Of the JavaScript type that stands for `type`.
 * @param {boolean} isFromHost
 */
export function putValue(type, value, isFromHost) {
  if (type === TYPE.i32) {
    putNumber(value >>> 0);
  } else if (type === TYPE.f64) {
    putFloat64(value);
  } else if (type === TYPE.i64) {
    putBigInt(value);
  } else if (type === TYPE.f32) {
    putFloat32(value);
  } else if (type !== TYPE.function || typeof value !== 'function') {
    putReference(value);
  } else if (!putIdentity(functionIds, value) && isFromHost) {
    // Wasm could call it without our knowing.
    spoil('Wasm was given a function of an instance that is not recorded');
  }
}

/**
 * @param {number[]} types
 * @param {ArrayLike<unknown>} values
 * @param {boolean} isFromHost
 */
export function putValues(types, values, isFromHost) {
  for (let index = 0; index < types.length; index++) {
    putValue(types[index], values[index], isFromHost);
  }
}

/** @type {object | undefined} */
let unusedTag;

/**
 * V8 goes by what the value is, whichever realm made it and whatever its prototype is.
 * @param {unknown} value
 * @returns {value is object}
 */
function isWasmException(value) {
  if (!isObject(value)) return false;
  unusedTag ??= new WasmApi.Tag({ parameters: [] });
  try {
    Reflect.apply(hasTag, value, [unusedTag]);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {unknown} thrown
 * @param {boolean} isFromHost
 */
export function putException(thrown, isFromHost) {
  if (!isWasmException(thrown)) {
    putNumber(EXCEPTION.javaScript);
    putReference(thrown);
    return;
  }
  const known = knownTags.findLast(({ tag }) => Reflect.apply(hasTag, thrown, [tag]));
  if (known === undefined || known.params.includes(TYPE.other)) {
    putNumber(EXCEPTION.opaque);
    putIdentity(exceptionIds, thrown);
    return;
  }
  putNumber(EXCEPTION.tagged);
  putOwner(known.owner);
  const values = known.params.map((_, index) => Reflect.apply(getArg, thrown, [known.tag, index]));
  putValues(known.params, values, isFromHost);
}

// (import "" "raise" (func)) (func (export "run") try call 0 catch_all end)
const CATCHER = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 2, 10, 1, 0, 5, 114, 97, 105, 115, 101, 0, 0, 3,
  2, 1, 0, 7, 7, 1, 3, 114, 117, 110, 0, 1, 10, 10, 1, 8, 0, 6, 64, 16, 0, 25, 11, 11,
];
/** @type {Function | undefined} */
let runCatcher;
/** @type {unknown} */
let suspect;

/**
 * Wasm cannot catch the error of a trap, but it can one that the program made to look the same. V8
 * keeps the difference to itself, so we try.
 * @param {unknown} thrown
 * @returns {thrown is Error}
 */
export function isTrap(thrown) {
  if (!engine.isError(thrown)) return false;
  const isOfOtherRealm = !(thrown instanceof realm.Object);
  const looksLikeOne = thrown instanceof WasmApi.RuntimeError || thrown instanceof RealmRangeError;
  if (!isOfOtherRealm && !looksLikeOne) return false;
  const raise = () => {
    throw suspect;
  };
  runCatcher ??= /** @type {Function} */ (
    new WasmApi.Instance(new WasmApi.Module(new Uint8Array(CATCHER)), { '': { raise } }).exports.run
  );
  suspect = thrown;
  try {
    runCatcher();
    return false;
  } catch {
    return true;
  } finally {
    suspect = undefined;
  }
}
