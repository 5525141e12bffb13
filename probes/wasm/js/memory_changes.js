// Records what others have written to a memory, as a rewritten module finds it.
import { engine } from '#host';
import { LEAST_ECHO_BYTES, listenForEcho } from './echoes.js';
import { pagesOf } from './externals.js';
import {
  ACCESSES, CHANGES, IS_RECORDING, TAG, begin, beginOwed, commit, control, controlMemory, log,
  publish, putBytes, putNumber, putOwner, putTime, stopIfFull,
} from './host_log.js';

// Threads are ordered by the times of these records, which are kept to a microsecond.
const ORDER_TICKS = 10;
// What the order hook is given in place of a result: see core/recording/layout.h.
const NO_RESULT = -2;
const ABOUT_TO_WAIT = -3;

const accessCount = new Uint32Array(controlMemory.buffer, ACCESSES, 2);
/** @type {{memory: WeakRef<object>, owner: Owner}[]} */
let sharedMemories = [];

// Which access to shared memory the record is about, counted from that of the last such record.
function putAccess() {
  putNumber(accessCount[0] + accessCount[1] * 2 ** 32);
  accessCount[0] = accessCount[1] = 0;
}

/**
 * What `instance` calls when it finds bytes that it did not write.
 * @param {RecordedInstance} instance
 */
export function makeChangesHook(instance) {
  const { memories } = instance.plan;
  /**
   * @param {number} memory
   * @param {number} address
   * @param {number} size
   */
  return (memory, address, size) => {
    if (!control[IS_RECORDING]) return;
    const { isShared } = memories[memory];
    let from = CHANGES;
    let to = CHANGES + size;
    while (control[from] === 0) from++;
    while (control[to - 1] === 0) to--;
    begin();
    if (isShared) putAccess();
    putNumber(instance.number);
    putNumber(memory);
    putNumber(address + from - CHANGES);
    putBytes(control, from, to);
    if (isShared) putTime(ORDER_TICKS);
    commit(isShared ? TAG.raced : TAG.memoryChanged);
    if (isShared) stopIfFull();
    else if (size >= LEAST_ECHO_BYTES) listenForEcho(instance, memory, address, size);
  };
}

/**
 * What an instance calls after an atomic write, and with each result that depends on other threads.
 * @param {number} result
 */
export function orderHook(result) {
  if (!control[IS_RECORDING]) return;
  if (result === ABOUT_TO_WAIT) return publish?.(log.position, true);
  if (result === NO_RESULT && engine.now() - log.time < ORDER_TICKS) return;
  begin();
  putAccess();
  if (result !== NO_RESULT) putNumber(result + 1);
  putTime(ORDER_TICKS);
  commit(TAG.synchronized);
  stopIfFull();
}

/**
 * @param {object} memory
 * @param {Owner} owner
 */
export function watchSharedSize(memory, owner) {
  sharedMemories = sharedMemories.filter((each) => each.memory.deref() !== undefined);
  sharedMemories.push({ memory: new WeakRef(memory), owner });
}

// Other threads grow a memory unseen, so a replay lets it grow as needed, except before a trap.
// The caller owes a record.
export function writeSharedSizes() {
  for (const { memory, owner } of sharedMemories) {
    const alive = memory.deref();
    if (alive === undefined) continue;
    beginOwed();
    putOwner(owner);
    putNumber(pagesOf(alive));
    commit(TAG.sharedSize);
    log.isUnfinished = true;
  }
}
