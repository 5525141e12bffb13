// Writes a host log, whose format core/recording/host_log.h defines, to the host's sink.
import { engine, realm, sink } from '#host';

const HEADER = 'host log\x02';
export const TAG = Object.freeze({
  call: 1,
  callReturned: 2,
  import: 5,
  importReturned: 6,
  memoryChanged: 9,
  instance: 10,
  memoryGrown: 11,
  tableGrown: 12,
  tableSet: 13,
  tableRead: 14,
  globalSet: 15,
  globalRead: 16,
  arrayFilled: 17,
  memoryHash: 18,
  skipped: 19,
  stopped: 20,
  exit: 21,
  named: 22,
  memoryCopied: 23,
  raced: 24,
  synchronized: 25,
  sharedSize: 26,
  suspended: 27,
  resumed: 28,
  // These are added to `callReturned` or `importReturned`.
  threw: 1,
  trapped: 2,
});
export const SOURCE = Object.freeze({ shared: 0, host: 1, jsTag: 2 });
export const EXCEPTION = Object.freeze({ javaScript: 0, opaque: 1, tagged: 2 });
export const CODE = Object.freeze({
  null: 32,
  primitive: 33,
  new: 34,
  known: 35,
  function: 36,
  i31: 37,
  number: 38,
  bits32: 39,
  bits64: 40,
  bytes: 41,
  time: 42,
  firstSmallNumber: 48,
});

// Addresses in the control memory: see core/recording/layout.h. With both flags clear,
// rewritten modules run on by themselves.
export const HOST_IS_RUNNING = 0;
export const IS_RECORDING = 1;
export const WAS_TERMINATED = 2;
export const ACCESSES = 8;
export const CHANGES = 64;
export const controlMemory = new realm.WebAssembly.Memory({ initial: 1, maximum: 1 });
export const control = new Uint8Array(controlMemory.buffer);
control[HOST_IS_RUNNING] = 1;
control[IS_RECORDING] = 1;
engine.setControl(controlMemory.buffer);

export const PAGE_BYTES = sink.pageBytes;
export const LIMIT_BYTES = sink.limitBytes;
export const publish = sink.publish;
const sparePage = new Uint8Array(PAGE_BYTES);
export const log = {
  page: sparePage,
  position: 0,
  bytes: 0,
  // The latest that it holds, in ticks.
  time: 0,
  // Stays set if the stack overflows in the middle of a record, or just before one that is owed.
  isUnfinished: false,
};
let isOpen = false;
let tagPage = sparePage;
let tagPosition = 0;
/** @type {string | undefined} */
let spoiler;

const scratchBytes = new Uint8Array(8);
const scratchFloat32 = new Float32Array(scratchBytes.buffer);
const scratchFloat64 = new Float64Array(scratchBytes.buffer);
const scratchBigInt = new BigInt64Array(scratchBytes.buffer);

function halt() {
  control[IS_RECORDING] = 0;
  control[HOST_IS_RUNNING] = 0;
}

function turnPage() {
  const page = control[IS_RECORDING] ? sink.nextPage() : undefined;
  if (page === undefined) halt();
  log.page = page ?? sparePage;
  log.position = 0;
  log.bytes += PAGE_BYTES;
}

/** @param {number} byte */
export function put(byte) {
  log.page[log.position++] = byte;
  if (log.position === PAGE_BYTES) turnPage();
}

/** @param {number} value A whole number, not negative. */
export function putLeb(value) {
  for (; value > 0x7fffffff; value = Math.floor(value / 128)) put((value % 128) | 128);
  for (; value > 127; value >>= 7) put(value | 128);
  put(value);
}

/** @param {number} value A whole number, not negative. */
export function putNumber(value) {
  if (value < 256 - CODE.firstSmallNumber) {
    put(value + CODE.firstSmallNumber);
  } else {
    put(CODE.number);
    putLeb(value);
  }
}

/**
 * @param {number} code
 * @param {number} size
 */
function putScratch(code, size) {
  put(code);
  for (let index = 0; index < size; index++) put(scratchBytes[index]);
}

/** @param {number} value */
export function putFloat32(value) {
  scratchFloat32[0] = value;
  putScratch(CODE.bits32, 4);
}

/** @param {number} value */
export function putFloat64(value) {
  scratchFloat64[0] = value;
  putScratch(CODE.bits64, 8);
}

/** @param {bigint} value */
export function putBigInt(value) {
  scratchBigInt[0] = value;
  putScratch(CODE.bits64, 8);
}

/**
 * @param {Uint8Array} bytes
 * @param {number} from
 * @param {number} to
 */
export function putBytes(bytes, from, to) {
  put(CODE.bytes);
  putLeb(to - from);
  // Making a view costs as much as copying some dozens of bytes.
  while (to - from > 48) {
    const count = Math.min(to - from, PAGE_BYTES - log.position);
    log.page.set(bytes.subarray(from, from + count), log.position);
    from += count;
    log.position += count;
    if (log.position === PAGE_BYTES) turnPage();
  }
  for (; from < to; from++) put(bytes[from]);
}

/** @param {string} text */
export function putText(text) {
  const bytes = new Uint8Array(engine.toUtf8(text));
  putBytes(bytes, 0, bytes.length);
}

/** @param {Owner} owner */
export function putOwner(owner) {
  putNumber(owner.instance);
  putNumber(owner.index);
}

/**
 * Ends a record with the time, if that has moved on by `resolution` ticks.
 * @param {number} resolution
 */
export function putTime(resolution) {
  const elapsed = engine.now() - log.time;
  if (elapsed < resolution) return;
  log.time += elapsed;
  put(CODE.time);
  putLeb(elapsed);
}

// For a caller that has set `log.isUnfinished` itself.
export function beginOwed() {
  tagPage = log.page;
  tagPosition = log.position;
  put(0);
}

export function hasLog() {
  return isOpen;
}

export function begin() {
  if (!hasLog()) {
    isOpen = true;
    turnPage();
    for (const byte of new Uint8Array(engine.toUtf8(HEADER))) put(byte);
  }
  if (log.isUnfinished && control[IS_RECORDING]) {
    halt();
    sink.noteLimit('the recording ends where the stack overflowed');
  }
  log.isUnfinished = true;
  beginOwed();
}

/**
 * @param {number} tag
 * @param {boolean} isUrgent Whether the thread may end, or wait for ever, straight after.
 */
export function commit(tag, isUrgent = false) {
  if (spoiler !== undefined && control[IS_RECORDING]) {
    const reason = `the recording ends where ${spoiler}`;
    sink.noteLimit(reason);
    putText(reason);
    tag = TAG.stopped;
  }
  if (control[IS_RECORDING]) tagPage[tagPosition] = tag;
  if (control[IS_RECORDING]) publish?.(log.position, isUrgent || tag === TAG.stopped);
  if (tag === TAG.stopped) halt();
  log.isUnfinished = false;
}

/**
 * Makes the record that is being written the end of the recording, in place of what it was.
 * @param {string} cause
 */
export function spoil(cause) {
  spoiler = cause;
}

/** @param {string} reason */
export function reportSkipped(reason) {
  sink.noteLimit(reason);
  begin();
  putText(reason);
  commit(TAG.skipped);
}

/**
 * Ends the recording. Only between records.
 * @param {string} cause
 */
export function stop(cause) {
  begin();
  spoil(cause);
  commit(TAG.stopped);
}

// Only while the host runs, so that the log holds all that the last stretch of Wasm read.
export function stopIfFull() {
  if (log.bytes <= LIMIT_BYTES || !control[IS_RECORDING]) return;
  stop(`its log reached ${LIMIT_BYTES / 2 ** 20} MiB`);
}
