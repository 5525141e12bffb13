// V8 inlines nothing of a hidden script, so a record that takes a call for each byte costs five
// times what it should. This writes the commonest records in one function, with the same bytes.
/* global CODE, TYPE, PAGE_BYTES, IS_RECORDING, control, page, logBytes, logLimitBytes,
   referenceIds, position:writable, isUnfinished:writable, nextId:writable */
/* exported isQuick, writeQuickly */

const LONGEST_QUICK_ITEM = 6;

/** @param {number[]} types */
function isQuick(types) {
  return types.every((type) => type === TYPE.i32 || type === TYPE.reference);
}

/**
 * Writes a call, or with an `instance` of -1 the return that is owed for one.
 * @param {number} tag
 * @param {number} instance
 * @param {number} index
 * @param {number[]} types Each is i32 or an opaque reference.
 * @param {any} values The arguments, or the only result.
 * @returns {boolean} False if it has done nothing.
 */
function writeQuickly(tag, instance, index, types, values) {
  const isCall = instance >= 0;
  const count = types.length;
  const bytes = page;
  const start = position;
  if (
    (isCall ? isUnfinished : count > 1) ||
    start + (count + 3) * LONGEST_QUICK_ITEM >= PAGE_BYTES ||
    logBytes > logLimitBytes ||
    control[IS_RECORDING] === 0
  ) {
    return false;
  }
  isUnfinished = true;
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
        referenceIds.set(value, nextId++);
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
  bytes[start] = tag;
  position = at;
  isUnfinished = false;
  return true;
}
