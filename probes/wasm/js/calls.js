// Records calls in both directions. Nothing here catches an exception and throws it again where
// that can be avoided, because Node would then print our line above an uncaught error.
import { engine } from '#host';
import { followEcho } from './echoes.js';
import {
  CODE, EXCEPTION, HOST_IS_RUNNING, IS_RECORDING, TAG, begin, beginOwed, commit, control, log, put,
  putBytes, putNumber, putText, putTime, spoil, stop, stopIfFull,
} from './host_log.js';
import { confirmInstance } from './instances.js';
import { writeSharedSizes } from './memory_changes.js';
import { isQuick, writeQuickly } from './quick_records.js';
import { afterRunning, writeSwitch } from './suspensions.js';
import { TYPE, WasmApi, isTrap, putException, putValue, putValues } from './values.js';

export const watchedCall = engine.call;
const enterWasm = engine.enter;
// How many calls of each import go through watchedCall, which is exact but takes 100 ns.
const WATCHED_IMPORT_CALLS = 1000;
// So many calls are timed to the tick, and the rest more coarsely, which keeps the log small. See
// kExactCalls in core/recording/call_slices.h.
const EXACT_CALLS = 10_000;
const COARSE_TICKS = 500;
const STACK_OVERFLOW = 'Maximum call stack size exceeded';
const UNCONVERTIBLE = Symbol();
const HANDED_OVER = Symbol();

let callCount = 0;
let resolution = 1;
/** @type {unknown} */
let lastImportTrap;
export const running = {
  // The number of the innermost call into Wasm that is neither over nor suspended.
  call: -1,
  /** @type {PromisingCall | undefined} That call, if it may be suspended. */
  promising: undefined,
  /** @type {PromisingCall | undefined} The call that is on its way to its guard. */
  arriving: undefined,
  // How often a call has been suspended or resumed.
  switches: 0,
};

export function takeThrown() {
  const { thrown } = engine;
  engine.thrown = undefined;
  return thrown;
}

/**
 * @param {number} tag
 * @param {number} instance
 * @param {number} index
 * @param {number[]} types
 * @param {unknown[]} values
 */
export function writeCall(tag, instance, index, types, values) {
  begin();
  putNumber(instance);
  putNumber(index);
  putValues(types, values, tag === TAG.call);
  if (tag === TAG.call) putTime(resolution);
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
    if (!isFromHost) putTime(resolution);
    commit(returnedTag + TAG.threw);
    return;
  }
  const message = String(Object.getOwnPropertyDescriptor(thrown, 'message')?.value);
  putText(message);
  if (!isFromHost) putTime(1);
  commit(returnedTag + TAG.trapped, true);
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
function writeName(instance, index) {
  instance.isNamed[index] = 1;
  const name = instance.plan.names[index];
  if (name === undefined) return;
  begin();
  putNumber(instance.number);
  putNumber(index);
  putText(name);
  commit(TAG.named);
}

/**
 * What a function of `instance` tail-calls when it finds that the host called it.
 * @param {RecordedInstance} instance
 * @param {Signature} signature
 */
export function makeGuard(instance, { params, results }) {
  const [hasQuickParams, hasQuickResults] = [params, results].map(isQuick);
  /**
   * @param {number} index
   * @param {Function} self
   * @param {unknown[]} values
   */
  return (index, self, ...values) => {
    confirmInstance();
    if (instance.isNamed[index] === 0) writeName(instance, index);
    if (instance.echo !== undefined) followEcho(instance, instance.echo);
    const { number } = instance;
    if (!(hasQuickParams && writeQuickly(TAG.call, number, index, params, values, resolution))) {
      writeCall(TAG.call, number, index, params, values);
    }

    const { call: outerCall, promising: outerPromising, arriving } = running;
    const promising = arriving?.target === self ? arriving : undefined;
    running.arriving = undefined;
    running.promising = promising;
    running.call = callCount++;
    if (callCount === EXACT_CALLS) resolution = COARSE_TICKS;
    if (promising) Object.assign(promising, { number: running.call, results });
    let hasReturned = false;
    let result;
    control[HOST_IS_RUNNING] = 0;
    try {
      result = enterWasm(promising?.run ?? self, ...values);
      hasReturned = true;
    } finally {
      running.call = outerCall;
      running.promising = outerPromising;
      control[HOST_IS_RUNNING] = control[IS_RECORDING];
      if (!log.isUnfinished && !(promising && hasReturned)) {
        log.isUnfinished = true;
        const isPlain = hasReturned && hasQuickResults;
        if (!(isPlain && writeQuickly(TAG.callReturned, -1, 0, results, result, resolution))) {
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
export function endCall(types, hasReturned, outcome) {
  if (!hasReturned && engine.isError(outcome)) writeSharedSizes();
  beginOwed();
  if (hasReturned) {
    putResults(types, outcome, false);
    putTime(resolution);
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
export function convertResults(types, result) {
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
export function needsConverting(types, result) {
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
export function callUnrecorded(target, values) {
  if (running.arriving) throw HANDED_OVER;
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
export function wrapImport(instance, index, { params, results }, target) {
  const [hasQuickParams, hasQuickResults] = [params, results].map(isQuick);
  const takesAnything = !needsConverting(results, UNCONVERTIBLE);
  const takesNumber = !needsConverting(results, 0);
  let watchedCalls = 0;
  /** @param {unknown[]} values */
  return (...values) => {
    // The host can call an import too, where a module exports it or has it as its start function.
    if (control[HOST_IS_RUNNING] || !control[IS_RECORDING]) return callUnrecorded(target, values);
    if (!(hasQuickParams && writeQuickly(TAG.import, instance.number, index, params, values, 0))) {
      writeCall(TAG.import, instance.number, index, params, values);
      stopIfFull();
    }

    const { call, switches } = running;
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
          engine.thrown = thrown;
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
      if (!log.isUnfinished) {
        if (running.switches !== switches) writeSwitch(TAG.resumed, call);
        log.isUnfinished = true;
        const isPlain = hasReturned && isValid && hasQuickResults;
        if (!(isPlain && writeQuickly(TAG.importReturned, -1, 0, results, result, 0))) {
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
export function endImport(types, hasReturned, isValid, result) {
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
export function wrapArrayFill(builtin) {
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
