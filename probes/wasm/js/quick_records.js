// V8 inlines nothing of a hidden script, so a record that takes a call for each byte costs five
// times what it should. This writes the commonest records in one function, with the same bytes.
import { engine } from '#host';
import { CODE, IS_RECORDING, LIMIT_BYTES, PAGE_BYTES, control, log, publish } from './host_log.js';
import { TYPE, identities, referenceIds } from './values.js';

const LONGEST_QUICK_ITEM = 6;

/** @param {number[]} types */
export function isQuick(types) {
  return types.every((type) => type === TYPE.i32 || type === TYPE.reference);
}

/**
 * Writes a call, or with an `instance` of -1 the return that is owed for one.
 * @param {number} tag
 * @param {number} instance
 * @param {number} index
 * @param {number[]} types Each is i32 or an opaque reference.
 * @param {any} values The arguments, or the only result.
 * @param {number} resolution As for putTime, or 0 for a record that has no time.
 * @returns {boolean} False if it has done nothing.
 */
export function writeQuickly(tag, instance, index, types, values, resolution) {
  let elapsed = resolution === 0 ? 0 : engine.now() - log.time;
  if (elapsed < resolution) elapsed = 0;
  const isCall = instance >= 0;
  const count = types.length;
  const bytes = log.page;
  const start = log.position;
  if (
    (isCall ? log.isUnfinished : count > 1) ||
    start + (count + 4) * LONGEST_QUICK_ITEM >= PAGE_BYTES ||
    log.bytes > LIMIT_BYTES ||
    elapsed > 0x7fffffff ||
    control[IS_RECORDING] === 0
  ) {
    return false;
  }
  log.isUnfinished = true;
  let at = start + 1;
  for (let item = isCall ? -2 : 0; item < count; item++) {
    const value = item < 0 ? (item === -2 ? instance : index) : isCall ? values[item] : values;
    let number;
    if (item < 0 || types[item] === TYPE.i32) {
      number = value >>> 0;
      if (number < 256 - CODE.firstSmallNumber) {
        bytes[at++] = number + CODE.firstSmallNumber;
        continue;
      }
      bytes[at++] = CODE.number;
    } else if (typeof value === 'object' ? value !== null : typeof value === 'function') {
      number = referenceIds.get(value);
      if (number === undefined) {
        referenceIds.set(value, identities.count++);
        bytes[at++] = CODE.new;
        continue;
      }
      bytes[at++] = CODE.known;
    } else if (typeof value === 'number' && Object.is((value << 1) >> 1, value)) {
      number = value & 0x7fffffff;
      bytes[at++] = CODE.i31;
    } else {
      bytes[at++] = value === null ? CODE.null : CODE.primitive;
      continue;
    }
    for (; number > 127; number >>>= 7) bytes[at++] = number | 128;
    bytes[at++] = number;
  }
  if (elapsed > 0) {
    log.time += elapsed;
    bytes[at++] = CODE.time;
    for (; elapsed > 127; elapsed >>>= 7) bytes[at++] = elapsed | 128;
    bytes[at++] = elapsed;
  }
  bytes[start] = tag;
  log.position = at;
  if (publish !== undefined) publish(at, false);
  log.isUnfinished = false;
  return true;
}
