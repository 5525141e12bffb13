// Records calls through JSPI. A replay has one stack, so a suspension is recorded as an import that
// takes until the resumption, and the calls in between as re-entry. That holds for as long as the
// last call to be suspended is the first to be resumed.
/* global native, WasmApi, TAG, HOST_IS_RUNNING, IS_RECORDING, control, stop, stopIfFull, isObject,
   functionIds, watchedCall, writeCall, endCall, endImport, callUnrecorded, needsConverting,
   convertResults, takeThrown, toPromise, react, isUnfinished, runningCalls:writable */
/* exported promisingCall, suspendingTargets, callPromising, beginPromisingCall, afterRunning,
   wrapSuspendingImport */

// The function of each WebAssembly.Suspending.
/** @type {WeakMap<object, Function>} */
const suspendingTargets = new WeakMap();
// The call that is on its way to its guard.
/** @type {PromisingCall | undefined} */
let promisingCall;
// The running call that has no other beneath it, and so may be suspended.
/** @type {PromisingCall | undefined} */
let outermostCall;
/** @type {PromisingCall[]} */
const suspendedCalls = [];

/**
 * Does the work of `run`, which is WebAssembly.promising(target). No JavaScript may lie between
 * that and a suspension, so we call `target` plainly, and its guard calls `run` in its place.
 * @param {Function} target
 * @param {Function} run
 * @param {unknown[]} values
 */
function callPromising(target, run, values) {
  if (!control[HOST_IS_RUNNING] || !functionIds.has(target)) return run(...values);
  /** @type {PromisingCall} */
  const call = { target, run, results: [] };
  promisingCall = call;
  try {
    target(...values);
  } catch {
    // Either it was handed over, or it never began and `run` will say why.
  }
  promisingCall = undefined;
  return call.promise ?? run(...values);
}

/**
 * @param {PromisingCall} call
 * @param {number[]} results
 */
function beginPromisingCall(call, results) {
  call.results = results;
  if (runningCalls === 0) outermostCall = call;
}

/**
 * For as soon as `call` has ended or been suspended, before any of the program's code runs.
 * @param {PromisingCall} call
 */
function afterRunning(call) {
  if (outermostCall === call) outermostCall = undefined;
  if (!control[IS_RECORDING]) return;
  const { state, value } = native.peek(/** @type {Promise<unknown>} */ (call.promise));
  if (call.awaited !== undefined) {
    // V8 has just added the reaction that resumes it, so ours will run straight after that.
    const next = () => {
      runningCalls--;
      control[HOST_IS_RUNNING] = control[IS_RECORDING];
      afterRunning(call);
    };
    react(call.awaited, next, next);
  } else if (state === 'pending') {
    stop('a call through JSPI returned a promise');
  } else if (!isUnfinished) {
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
  if (isUnfinished) return stop('the stack overflowed');
  if (suspendedCalls.pop() !== call) {
    return stop('a call was resumed, through JSPI, before one that was suspended after it');
  }
  const isUnready = isFulfilled && needsConverting(types, value);
  // Converting it would run the program's code, and then V8 would run that again.
  if (isUnready && isObject(value)) return stop('a call was resumed with an object for a number');
  const { result, isValid } = isUnready
    ? convertResults(types, value)
    : { result: value, isValid: true };
  if (!isFulfilled) native.thrown = value;
  endImport(types, isFulfilled, isValid, result);
  call.awaited = undefined;
  outermostCall = call;
  runningCalls++;
  control[HOST_IS_RUNNING] = 0;
}

/**
 * What `instance` imports in place of a WebAssembly.Suspending of `target`.
 * @param {RecordedInstance} instance
 * @param {number} index
 * @param {Signature} signature
 * @param {Function} target
 */
function wrapSuspendingImport(instance, index, { params, results }, target) {
  /** @param {unknown[]} values */
  const suspend = (...values) => {
    const call = runningCalls === 1 ? outermostCall : undefined;
    if (!control[HOST_IS_RUNNING] && control[IS_RECORDING] && call === undefined) {
      stop('a suspending import was called inside a call that cannot be suspended');
    }
    if (control[HOST_IS_RUNNING] || !control[IS_RECORDING] || call === undefined) {
      return callUnrecorded(target, values);
    }
    writeCall(TAG.import, instance.number, index, params, values);
    stopIfFull();
    control[HOST_IS_RUNNING] = control[IS_RECORDING];
    // It counts as suspended already, so the import may begin calls that are suspended in turn.
    suspendedCalls.push(call);
    runningCalls--;
    try {
      call.awaited = toPromise(watchedCall(target, ...values));
    } finally {
      if (call.awaited === undefined) beforeResuming(call, results, false, takeThrown());
      else runningCalls++;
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
