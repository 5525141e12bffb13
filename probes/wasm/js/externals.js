// Follows the memories, tables and globals that the host shares with recorded instances.
import { engine } from '#host';
import {
  HOST_IS_RUNNING, IS_RECORDING, TAG, begin, commit, control, putBigInt, putNumber, putOwner,
  stopIfFull,
} from './host_log.js';
import { TYPE, WasmApi, functionIds, isObject, putValue, referenceIds } from './values.js';

export const PAGE_SIZE = 65536;

/** @type {WeakMap<object, Owner>} */
export const owners = new WeakMap();
// The memories and tables that the host made, unless an untouched instance has had them.
/** @type {WeakMap<object, {maximum?: number, is64: boolean}>} */
export const hostMade = new WeakMap();
/** @type {WeakMap<object, Shadow>} */
export const shadows = new WeakMap();

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {(self: object, ...values: unknown[]) => any} The method or getter, as it is now.
 */
function original(prototype, name) {
  const { get, value } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
  return (self, ...values) => Reflect.apply(get ?? value, self, values);
}

export const accessors = {
  exports: original(WasmApi.Instance.prototype, 'exports'),
  buffer: original(WasmApi.Memory.prototype, 'buffer'),
  growMemory: original(WasmApi.Memory.prototype, 'grow'),
  length: original(WasmApi.Table.prototype, 'length'),
  getElement: original(WasmApi.Table.prototype, 'get'),
  setElement: original(WasmApi.Table.prototype, 'set'),
  value: original(WasmApi.Global.prototype, 'value'),
};

const byteLength = original(ArrayBuffer.prototype, 'byteLength');

/** @param {object} memory */
export function pagesOf(memory) {
  return new DataView(accessors.buffer(memory)).byteLength / PAGE_SIZE;
}

/** @param {object} memory */
export function isSharedMemory(memory) {
  try {
    byteLength(accessors.buffer(memory));
    return false;
  } catch {
    return true;
  }
}

/**
 * @param {number} pages
 * @param {number | undefined} maximum
 * @param {boolean} is64
 * @returns {Shadow}
 */
export function makeShadow(pages, maximum, is64) {
  const size = is64 ? BigInt : Number;
  /** @type {any} */
  const limits = { initial: size(pages), address: is64 ? 'i64' : 'i32' };
  if (maximum !== undefined) limits.maximum = size(maximum);
  return { memory: engine.callApart(() => new WasmApi.Memory(limits)), maximum, is64 };
}

/**
 * @param {Shadow} shadow
 * @param {number} pages
 */
function growShadow({ memory, is64 }, pages) {
  const added = pages - pagesOf(memory);
  if (added > 0) accessors.growMemory(memory, is64 ? BigInt(added) : added);
}

/**
 * For a memory that may grow unseen. Pages that nobody touches cost nothing.
 * @param {Shadow} shadow
 */
export function releaseShadow(shadow) {
  const engineLimit = shadow.is64 ? 2 ** 18 : 2 ** 16;
  growShadow(shadow, Math.min(shadow.maximum ?? engineLimit, engineLimit));
}

// A shadow must die with its instance, or a program that makes many would run out of memory. So
// only the first few and the latest few wait for the end, and the others are hashed early.
const KEPT_SHADOWS = 8;
/** @type {{shadow: Shadow, owner: Owner}[]} */
const unhashed = [];

/** @param {{shadow: Shadow, owner: Owner}} entry */
function writeHash({ shadow, owner }) {
  const usedBytes = pagesOf(shadow.original ?? shadow.memory) * PAGE_SIZE;
  const hash = engine.hash(accessors.buffer(shadow.memory), usedBytes);
  begin();
  putOwner(owner);
  putBigInt(hash);
  commit(TAG.memoryHash);
}

/**
 * @param {Shadow} shadow
 * @param {Owner} owner
 */
export function keepForHash(shadow, owner) {
  if (unhashed.push({ shadow, owner }) > 2 * KEPT_SHADOWS) {
    writeHash(unhashed.splice(KEPT_SHADOWS, 1)[0]);
  }
}

export function writeHashes() {
  unhashed.forEach(writeHash);
}

/**
 * @param {number} tag
 * @param {object} external
 * @param {(owner: Owner) => void} putDetails
 */
function recordChange(tag, external, putDetails) {
  const owner = owners.get(external);
  if (owner === undefined || !control[IS_RECORDING]) return;
  begin();
  putOwner(owner);
  putDetails(owner);
  commit(tag);
  if (control[HOST_IS_RUNNING]) stopIfFull();
}

/**
 * @param {object} memory
 * @param {number} oldPages
 */
export function afterMemoryGrew(memory, oldPages) {
  const shadow = shadows.get(memory);
  if (shadow === undefined || shadow.isShared) return;
  const pages = pagesOf(memory);
  growShadow(shadow, pages);
  recordChange(TAG.memoryGrown, memory, () => putNumber(pages - oldPages));
}

/**
 * @param {object} table
 * @param {number | bigint} oldLength
 */
export function afterTableGrew(table, oldLength) {
  const added = Number(accessors.length(table)) - Number(oldLength);
  if (added === 0) return;
  const value = accessors.getElement(table, oldLength);
  recordChange(TAG.tableGrown, table, ({ type }) => {
    putNumber(added);
    putValue(type, value, true);
  });
}

/**
 * @param {object} table
 * @param {unknown} index
 */
export function afterTableSet(table, index) {
  const value = accessors.getElement(table, index);
  recordChange(TAG.tableSet, table, ({ type }) => {
    putNumber(Math.trunc(Number(index)));
    putValue(type, value, true);
  });
}

/**
 * The host may give back what it reads, so a replay must know which object that is.
 * @param {object} external
 * @param {unknown} value
 */
function isNewToHost(external, value) {
  const ids = owners.get(external)?.type === TYPE.function ? functionIds : referenceIds;
  return isObject(value) && !ids.has(value);
}

/**
 * @param {object} table
 * @param {unknown} index
 * @param {unknown} value
 */
export function afterTableGet(table, index, value) {
  if (!isNewToHost(table, value)) return;
  recordChange(TAG.tableRead, table, ({ type }) => {
    putNumber(Math.trunc(Number(index)));
    putValue(type, value, false);
  });
}

/**
 * The getter of a global gives every NaN the same bits, and a function's result keeps them.
 * @param {object} global
 * @param {number} type
 * @param {boolean} isMutable
 */
export function readGlobal(global, type, isMutable) {
  const value = accessors.value(global);
  if (!Number.isNaN(value) || (type !== TYPE.f32 && type !== TYPE.f64)) return value;
  const code = type === TYPE.f32 ? 0x7d : 0x7c;
  // (import "" "" (global TYPE)) (func (export "") (result TYPE) global.get 0)
  const reader = new Uint8Array([
    ...[0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, code, 2, 6, 1, 0, 0, 3, code, +isMutable],
    ...[3, 2, 1, 0, 7, 4, 1, 0, 0, 0, 10, 6, 1, 4, 0, 35, 0, 11],
  ]);
  const imports = { '': { '': /** @type {WebAssembly.Global} */ (global) } };
  return accessors.exports(new WasmApi.Instance(new WasmApi.Module(reader), imports))['']();
}

/** @param {object} global */
export function afterGlobalSet(global) {
  const value = readGlobal(global, /** @type {Owner} */ (owners.get(global)).type, true);
  recordChange(TAG.globalSet, global, ({ type }) => putValue(type, value, true));
}

/**
 * @param {object} global
 * @param {unknown} value
 */
export function afterGlobalGet(global, value) {
  if (!isNewToHost(global, value)) return;
  recordChange(TAG.globalRead, global, ({ type }) => putValue(type, value, false));
}
