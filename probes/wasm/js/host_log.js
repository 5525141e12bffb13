// Writes a host log, whose format core/recording/host_log.h defines. The files of this
// folder become one hidden script, in the order of CMakeLists.txt, so they share one scope.
/* global native, realm */
/* exported TAG, SOURCE, EXCEPTION, CODE, HOST_IS_RUNNING, IS_RECORDING, CHANGES, controlMemory,
   control, put, putLeb, putNumber, putFloat32, putFloat64, putBigInt, putBytes, putText, putOwner,
   begin, beginOwed, commit, spoil, stop, stopIfFull, reportSkipped, hasLog, isUnfinished,
   PAGE_BYTES, page, position, logBytes, logLimitBytes */

const TAG = Object.freeze({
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
  // These are added to `callReturned` or `importReturned`.
  threw: 1,
  trapped: 2,
});
const SOURCE = Object.freeze({ shared: 0, host: 1, jsTag: 2 });
const EXCEPTION = Object.freeze({ javaScript: 0, opaque: 1, tagged: 2 });
const CODE = Object.freeze({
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
  firstSmallNumber: 48,
});

// Addresses in the control memory: see core/recording/layout.h. With both flags clear,
// rewritten modules run on by themselves.
const HOST_IS_RUNNING = 0;
const IS_RECORDING = 1;
const CHANGES = 64;
const controlMemory = new realm.WebAssembly.Memory({ initial: 1, maximum: 1 });
const control = new Uint8Array(controlMemory.buffer);
control[HOST_IS_RUNNING] = 1;
control[IS_RECORDING] = 1;
native.setControl(controlMemory.buffer);

// Pages are views of the spool, so what is stored in them survives SIGKILL.
const { pageBytes: PAGE_BYTES, logLimitBytes } = native;
const sparePage = new Uint8Array(PAGE_BYTES);
let page = sparePage;
let position = 0;
let logId = 0;
let logBytes = 0;
let tagPage = page;
let tagPosition = 0;
// Stays set if the stack overflows in the middle of a record, or just before one that is owed.
let isUnfinished = false;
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
  const buffer = control[IS_RECORDING] ? native.reservePage(logId, logBytes) : undefined;
  if (buffer === undefined) halt();
  page = buffer === undefined ? sparePage : new Uint8Array(buffer);
  position = 0;
  logBytes += PAGE_BYTES;
}

/** @param {number} byte */
function put(byte) {
  page[position++] = byte;
  if (position === PAGE_BYTES) turnPage();
}

/** @param {number} value A whole number, not negative. */
function putLeb(value) {
  for (; value > 0x7fffffff; value = Math.floor(value / 128)) put((value % 128) | 128);
  for (; value > 127; value >>= 7) put(value | 128);
  put(value);
}

/** @param {number} value A whole number, not negative. */
function putNumber(value) {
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
function putFloat32(value) {
  scratchFloat32[0] = value;
  putScratch(CODE.bits32, 4);
}

/** @param {number} value */
function putFloat64(value) {
  scratchFloat64[0] = value;
  putScratch(CODE.bits64, 8);
}

/** @param {bigint} value */
function putBigInt(value) {
  scratchBigInt[0] = value;
  putScratch(CODE.bits64, 8);
}

/**
 * @param {Uint8Array} bytes
 * @param {number} from
 * @param {number} to
 */
function putBytes(bytes, from, to) {
  put(CODE.bytes);
  putLeb(to - from);
  // Making a view costs as much as copying some dozens of bytes.
  while (to - from > 48) {
    const count = Math.min(to - from, PAGE_BYTES - position);
    page.set(bytes.subarray(from, from + count), position);
    from += count;
    position += count;
    if (position === PAGE_BYTES) turnPage();
  }
  for (; from < to; from++) put(bytes[from]);
}

/** @param {string} text */
function putText(text) {
  const bytes = new Uint8Array(native.toUtf8(text));
  putBytes(bytes, 0, bytes.length);
}

/** @param {Owner} owner */
function putOwner(owner) {
  putNumber(owner.instance);
  putNumber(owner.index);
}

// For a caller that has set `isUnfinished` itself.
function beginOwed() {
  tagPage = page;
  tagPosition = position;
  put(0);
}

function hasLog() {
  return logId !== 0;
}

function begin() {
  if (!hasLog()) {
    logId = native.openLog();
    turnPage();
    for (const byte of new Uint8Array(native.toUtf8(native.logHeader))) put(byte);
  }
  if (isUnfinished && control[IS_RECORDING]) {
    halt();
    native.noteLimit('the recording ends where the stack overflowed');
  }
  isUnfinished = true;
  beginOwed();
}

/** @param {number} tag */
function commit(tag) {
  if (spoiler !== undefined && control[IS_RECORDING]) {
    const reason = `the recording ends where ${spoiler}`;
    native.noteLimit(reason);
    putText(reason);
    tag = TAG.stopped;
  }
  if (control[IS_RECORDING]) tagPage[tagPosition] = tag;
  if (tag === TAG.stopped) halt();
  isUnfinished = false;
}

/**
 * Makes the record that is being written the end of the recording, in place of what it was.
 * @param {string} cause
 */
function spoil(cause) {
  spoiler = cause;
}

/** @param {string} reason */
function reportSkipped(reason) {
  native.noteLimit(reason);
  begin();
  putText(reason);
  commit(TAG.skipped);
}

/**
 * Ends the recording. Only between records.
 * @param {string} cause
 */
function stop(cause) {
  begin();
  spoil(cause);
  commit(TAG.stopped);
}

// Only while the host runs, so that the log holds all that the last stretch of Wasm read.
function stopIfFull() {
  if (logBytes <= logLimitBytes || !control[IS_RECORDING]) return;
  stop(`its log reached ${logLimitBytes / 2 ** 20} MiB`);
}
