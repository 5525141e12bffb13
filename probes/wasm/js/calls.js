// Records calls in both directions. Nothing here catches an exception and throws it again where
// that can be avoided, because Node would then print our line above an uncaught error.
/* global native, WasmApi, TAG, EXCEPTION, CODE, TYPE, HOST_IS_RUNNING, IS_RECORDING, CHANGES,
   control, put, putNumber, putBytes, putText, putValue, putValues, putException, begin, beginOwed,
   commit, spoil, stop, stopIfFull, isTrap, confirmInstance, isQuick, writeQuickly,
   beginPromisingCall, afterRunning, isUnfinished:writable, promisingCall:writable */
/* exported makeGuard, wrapImport, wrapArrayFill, makeChangesHook, takeThrown, runningCalls */

const { call: watchedCall, enter: timedCall } = native;
// How many calls of each import go through watchedCall, which is exact but takes 100 ns.
const WATCHED_IMPORT_CALLS = 1000;
const STACK_OVERFLOW = 'Maximum call stack size exceeded';
const UNCONVERTIBLE = Symbol();
const HANDED_OVER = Symbol();

let callCount = 0;
/** @type {unknown} */
let lastImportTrap;
// The calls into Wasm that have begun, and are neither over nor suspended.
let runningCalls = 0;

function takeThrown() {
  const { thrown } = native;
  native.thrown = undefined;
  return thrown;
}

/**
 * @param {number} tag
 * @param {number} instance
 * @param {number} index
 * @param {number[]} types
 * @param {unknown[]} values
 */
function writeCall(tag, instance, index, types, values) {
  begin();
  putNumber(instance);
  putNumber(index);
  putValues(types, values, tag === TAG.call);
  commit(tag);
}

/**
 * @param {number[]} types
 * @param {any} result
 * @param {boolean} isFromHost
 */
function putResults(types, result, isFromHost) {
  if (types.length === 1) putValue(types[0], result, isFromHost);
  else putValues(types, result, isFromHost);
}

/**
 * Finishes the record of a call that threw or trapped.
 * @param {number} returnedTag
 * @param {unknown} thrown
 */
function commitFailure(returnedTag, thrown) {
  const isFromHost = returnedTag === TAG.importReturned;
  // V8 throws this in place of calling an import, which a replay would call.
  if (WasmApi.SuspendError && thrown instanceof WasmApi.SuspendError) {
    spoil('a call could not be suspended');
  }
  if (!isTrap(thrown)) {
    putException(thrown, isFromHost);
    commit(returnedTag + TAG.threw);
    return;
  }
  const message = String(Object.getOwnPropertyDescriptor(thrown, 'message')?.value);
  putText(message);
  commit(returnedTag + TAG.trapped);
  if (isFromHost) {
    lastImportTrap = thrown;
  } else if (message === STACK_OVERFLOW && thrown !== lastImportTrap) {
    stop('the stack overflowed, at a depth that no other engine can repeat');
  }
}

/**
 * @param {RecordedInstance} instance
 * @param {number} index
 */
function labelOf(instance, index) {
  const { labels, names } = instance.plan;
  return (labels[index] ??= native.label(names[index] ?? `func[${index}]`));
}

/**
 * What a function of `instance` tail-calls when it finds that the host called it.
 * @param {RecordedInstance} instance
 * @param {Signature} signature
 */
function makeGuard(instance, { params, results }) {
  const [hasQuickParams, hasQuickResults] = [params, results].map(isQuick);
  /**
   * @param {number} index
   * @param {Function} self
   * @param {unknown[]} values
   */
  return (index, self, ...values) => {
    confirmInstance();
    const label = labelOf(instance, index);
    if (!(hasQuickParams && writeQuickly(TAG.call, instance.number, index, params, values))) {
      writeCall(TAG.call, instance.number, index, params, values);
    }

    const promising = promisingCall?.target === self ? promisingCall : undefined;
    promisingCall = undefined;
    let hasReturned = false;
    let result;
    if (promising) beginPromisingCall(promising, results);
    runningCalls++;
    control[HOST_IS_RUNNING] = 0;
    try {
      result = timedCall(promising?.run ?? self, instance.id, callCount++, label, ...values);
      hasReturned = true;
    } finally {
      runningCalls--;
      control[HOST_IS_RUNNING] = control[IS_RECORDING];
      if (!isUnfinished && !(promising && hasReturned)) {
        isUnfinished = true;
        const isPlain = hasReturned && hasQuickResults;
        if (!(isPlain && writeQuickly(TAG.callReturned, -1, 0, results, result))) {
          endCall(results, hasReturned, hasReturned ? result : takeThrown());
        }
      }
    }
    if (promising === undefined) return result;
    promising.promise = result;
    afterRunning(promising);
    throw HANDED_OVER;
  };
}

/**
 * @param {number[]} types
 * @param {boolean} hasReturned
 * @param {unknown} outcome
 */
function endCall(types, hasReturned, outcome) {
  beginOwed();
  if (hasReturned) {
    putResults(types, outcome, false);
    commit(TAG.callReturned);
  } else {
    commitFailure(TAG.callReturned, outcome);
  }
  stopIfFull();
}

/**
 * As V8 converts a result, but in our sight. Where that is an error, V8 is left to raise it.
 * @param {number} type
 * @param {any} value
 */
function convert(type, value) {
  if (type === TYPE.i64) {
    const isRefused = value === null || ['number', 'undefined', 'symbol'].includes(typeof value);
    return isRefused ? UNCONVERTIBLE : BigInt.asIntN(64, value);
  }
  if (type !== TYPE.i32 && type !== TYPE.f32 && type !== TYPE.f64) return value;
  return typeof value === 'bigint' || typeof value === 'symbol' ? UNCONVERTIBLE : +value;
}

/**
 * @param {number[]} types
 * @param {any} result
 * @returns {{result: unknown, isValid: boolean}} What V8 should get in place of `result`.
 */
function convertResults(types, result) {
  if (types.length === 1) {
    const value = convert(types[0], result);
    return { result: value === UNCONVERTIBLE ? result : value, isValid: value !== UNCONVERTIBLE };
  }
  if (typeof result?.[Symbol.iterator] !== 'function') return { result, isValid: false };
  const values = [...result];
  const isValid =
    values.length === types.length &&
    types.every((type, index) => {
      const value = convert(type, values[index]);
      if (value !== UNCONVERTIBLE) values[index] = value;
      return value !== UNCONVERTIBLE;
    });
  return { result: values, isValid };
}

/**
 * @param {number[]} types
 * @param {unknown} result
 */
function needsConverting(types, result) {
  if (types.length !== 1) return types.length > 1;
  const type = types[0];
  if (type === TYPE.i64) return typeof result !== 'bigint';
  const isNumeric = type === TYPE.i32 || type === TYPE.f32 || type === TYPE.f64;
  const isPlain = typeof result === 'number' || typeof result === 'boolean' || result === undefined;
  return isNumeric && !isPlain;
}

/**
 * @param {Function} target An import.
 * @param {unknown[]} values
 */
function callUnrecorded(target, values) {
  if (promisingCall) throw HANDED_OVER;
  confirmInstance();
  return target(...values);
}

/**
 * What `instance` imports in place of `target`.
 * @param {RecordedInstance} instance
 * @param {number} index
 * @param {Signature} signature
 * @param {Function} target
 */
function wrapImport(instance, index, { params, results }, target) {
  const [hasQuickParams, hasQuickResults] = [params, results].map(isQuick);
  const takesAnything = !needsConverting(results, UNCONVERTIBLE);
  const takesNumber = !needsConverting(results, 0);
  let watchedCalls = 0;
  /** @param {unknown[]} values */
  return (...values) => {
    // The host can call an import too, where a module exports it or has it as its start function.
    if (control[HOST_IS_RUNNING] || !control[IS_RECORDING]) return callUnrecorded(target, values);
    if (!(hasQuickParams && writeQuickly(TAG.import, instance.number, index, params, values))) {
      writeCall(TAG.import, instance.number, index, params, values);
      stopIfFull();
    }

    let hasReturned = false;
    let isValid = true;
    let result;
    control[HOST_IS_RUNNING] = control[IS_RECORDING];
    try {
      if (watchedCalls < WATCHED_IMPORT_CALLS) {
        watchedCalls++;
        result = watchedCall(target, ...values);
      } else {
        try {
          result = target(...values);
        } catch (thrown) {
          native.thrown = thrown;
          throw thrown;
        }
      }
      const isReady = takesAnything || (takesNumber && typeof result === 'number');
      if (!isReady && needsConverting(results, result)) {
        ({ result, isValid } = watchedCall(convertResults, results, result));
      }
      hasReturned = true;
      return result;
    } finally {
      control[HOST_IS_RUNNING] = 0;
      if (!isUnfinished) {
        isUnfinished = true;
        const isPlain = hasReturned && isValid && hasQuickResults;
        if (!(isPlain && writeQuickly(TAG.importReturned, -1, 0, results, result))) {
          endImport(results, hasReturned, isValid, result);
        }
      }
    }
  };
}

/**
 * @param {number[]} types
 * @param {boolean} hasReturned
 * @param {boolean} isValid
 * @param {unknown} result
 */
function endImport(types, hasReturned, isValid, result) {
  beginOwed();
  if (!hasReturned) {
    commitFailure(TAG.importReturned, takeThrown());
  } else if (isValid) {
    putResults(types, result, true);
    commit(TAG.importReturned);
  } else {
    // The TypeError that V8 is about to throw.
    putNumber(EXCEPTION.javaScript);
    put(CODE.primitive);
    commit(TAG.importReturned + TAG.threw);
  }
}

/**
 * intoCharCodeArray is the only way for a host to write into Wasm's GC heap.
 * @param {Function} builtin
 */
function wrapArrayFill(builtin) {
  /**
   * @param {string} text
   * @param {object} array
   * @param {number} start
   */
  return (text, array, start) => {
    const count = builtin(text, array, start);
    if (!control[IS_RECORDING]) return count;
    const units = new Uint16Array(text.length);
    for (let index = 0; index < units.length; index++) units[index] = text.charCodeAt(index);
    begin();
    putValue(TYPE.reference, array, true);
    putNumber(start >>> 0);
    putBytes(new Uint8Array(units.buffer), 0, units.byteLength);
    commit(TAG.arrayFilled);
    return count;
  };
}

/**
 * What `instance` calls when it finds bytes that the host wrote.
 * @param {RecordedInstance} instance
 */
function makeChangesHook(instance) {
  /**
   * @param {number} memory
   * @param {number} address
   * @param {number} size
   */
  return (memory, address, size) => {
    if (!control[IS_RECORDING]) return;
    let from = CHANGES;
    let to = CHANGES + size;
    while (control[from] === 0) from++;
    while (control[to - 1] === 0) to--;
    begin();
    putNumber(instance.number);
    putNumber(memory);
    putNumber(address + from - CHANGES);
    putBytes(control, from, to);
    commit(TAG.memoryChanged);
  };
}
