// Records calls through JSPI. A suspension is recorded as an import that takes until the resumption,
// and the calls in between as re-entry. A replay brings a call back to the top when it is resumed.
import { engine } from '#host';
import {
  callUnrecorded, convertResults, endCall, endImport, needsConverting, running, takeThrown,
  watchedCall, writeCall,
} from './calls.js';
import {
  HOST_IS_RUNNING, IS_RECORDING, TAG, begin, commit, control, log, putNumber, putTime, stop,
  stopIfFull,
} from './host_log.js';
import { react, toPromise } from './promises.js';
import { WasmApi, functionIds, isObject } from './values.js';

// The function of each WebAssembly.Suspending.
/** @type {WeakMap<object, Function>} */
export const suspendingTargets = new WeakMap();

/**
 * @param {number} tag
 * @param {number} call
 */
export function writeSwitch(tag, call) {
  begin();
  putNumber(call);
  putTime(1);
  commit(tag);
}

/**
 * Does the work of `run`, which is WebAssembly.promising(target). No JavaScript may lie between
 * that and a suspension, so we call `target` plainly, and its guard calls `run` in its place.
 * @param {Function} target
 * @param {Function} run
 * @param {unknown[]} values
 */
export function callPromising(target, run, values) {
  if (!control[HOST_IS_RUNNING] || !functionIds.has(target)) return run(...values);
  /** @type {PromisingCall} */
  const call = { target, run, number: -1, results: [] };
  running.arriving = call;
  try {
    target(...values);
  } catch {
    // Either it was handed over, or it never began and `run` will say why.
  }
  running.arriving = undefined;
  return call.promise ?? run(...values);
}

/**
 * For as soon as `call` has ended or been suspended, before any of the program's code runs.
 * @param {PromisingCall} call
 */
export function afterRunning(call) {
  if (!control[IS_RECORDING]) return;
  if (call.awaited !== undefined) {
    running.switches++;
    writeSwitch(TAG.suspended, call.number);
    // V8 has just added the reaction that resumes it, so ours will run straight after that.
    const next = () => {
      Object.assign(running, call.interrupted);
      control[HOST_IS_RUNNING] = control[IS_RECORDING];
      afterRunning(call);
    };
    react(call.awaited, next, next);
    return;
  }
  const { state, value } = engine.peek(/** @type {Promise<unknown>} */ (call.promise));
  if (state === 'pending') {
    stop('a call through JSPI returned a promise');
  } else if (!log.isUnfinished) {
    endCall(call.results, state === 'fulfilled', value);
  }
}

/**
 * Records the end of the import in which `call` was suspended.
 * @param {PromisingCall} call
 * @param {number[]} types
 * @param {boolean} isFulfilled
 * @param {unknown} value
 */
function beforeResuming(call, types, isFulfilled, value) {
  if (!control[IS_RECORDING]) return;
  if (log.isUnfinished) return stop('the stack overflowed');
  const isUnready = isFulfilled && needsConverting(types, value);
  // Converting it would run the program's code, and then V8 would run that again.
  if (isUnready && isObject(value)) return stop('a call was resumed with an object for a number');
  const { result, isValid } = isUnready
    ? convertResults(types, value)
    : { result: value, isValid: true };
  if (!isFulfilled) engine.thrown = value;
  running.switches++;
  writeSwitch(TAG.resumed, call.number);
  endImport(types, isFulfilled, isValid, result);
  call.awaited = undefined;
  call.interrupted = { call: running.call, promising: running.promising };
  running.call = call.number;
  running.promising = call;
  control[HOST_IS_RUNNING] = 0;
}

/**
 * What `instance` imports in place of a WebAssembly.Suspending of `target`.
 * @param {RecordedInstance} instance
 * @param {number} index
 * @param {Signature} signature
 * @param {Function} target
 */
export function wrapSuspendingImport(instance, index, { params, results }, target) {
  /** @param {unknown[]} values */
  const suspend = (...values) => {
    const call = running.promising;
    if (!control[HOST_IS_RUNNING] && control[IS_RECORDING] && call === undefined) {
      stop('a suspending import was called inside a call that cannot be suspended');
    }
    if (control[HOST_IS_RUNNING] || !control[IS_RECORDING] || call === undefined) {
      return callUnrecorded(target, values);
    }
    writeCall(TAG.import, instance.number, index, params, values);
    stopIfFull();
    control[HOST_IS_RUNNING] = control[IS_RECORDING];
    const { interrupted } = call;
    try {
      call.awaited = toPromise(watchedCall(target, ...values));
    } finally {
      if (call.awaited === undefined) beforeResuming(call, results, false, takeThrown());
      call.interrupted = interrupted;
    }
    // These run just before the reaction that V8 is about to add.
    react(
      call.awaited,
      (value) => beforeResuming(call, results, true, value),
      (error) => beforeResuming(call, results, false, error),
    );
    return call.awaited;
  };
  return new WasmApi.Suspending(suspend);
}
