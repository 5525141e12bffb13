// A host often copies one call's output into the next one's input. Such bytes are in the shadow
// already, so once they are seen to come from the same places again, the log only names those.
import { PAGE_SIZE, accessors, pagesOf } from './externals.js';
import { TAG, begin, commit, putNumber } from './host_log.js';

export const LEAST_ECHO_BYTES = 32;
const LEAST_COPY_WORDS = 4;
const MOST_COPIES = 32;
const MOST_MISSES = 64;

/** @type {Copy[] | undefined} Those that the log has named last. */
let lastWritten;

/**
 * Takes note of bytes that had to be logged. A search reads the whole memory, so it waits until
 * that many have been, and twice as long each time.
 * @param {RecordedInstance} instance
 * @param {number} memory
 * @param {number} address
 * @param {number} size
 */
export function listenForEcho(instance, memory, address, size) {
  instance.bytesUntilSearch -= size;
  if (instance.bytesUntilSearch > 0 || instance.echo !== undefined) return;
  const { original, memory: shadow } = instance.shadows[memory];
  instance.bytesUntilSearch = pagesOf(shadow) * PAGE_SIZE * 2 ** instance.searches++;
  if (original === undefined) return;
  const [words, known] = [original, shadow].map((each) => new Int32Array(accessors.buffer(each)));
  const [first, end] = [address / 4, (address + size) / 4];
  instance.echo = { memory, words, known, first, end, copies: undefined, misses: 0 };
}

/**
 * @param {Echo} echo
 * @param {number} to
 * @returns {Copy | undefined} Words of the shadow, outside the echo, that the memory has at `to`.
 */
function findCopy({ words, known, first, end }, to) {
  for (let from = -1; (from = known.indexOf(words[to], from + 1)) >= 0; ) {
    const room = Math.min(end - to, (from < end ? first : known.length) - from);
    let count = 1;
    while (count < room && known[from + count] === words[to + count]) count++;
    if (count >= LEAST_COPY_WORDS) return { to, from, count };
  }
  return undefined;
}

/** @param {Echo} echo */
function findCopies(echo) {
  const copies = [];
  for (let to = echo.first; to < echo.end && copies.length < MOST_COPIES; ) {
    if (echo.words[to] === echo.known[to]) {
      to++;
      continue;
    }
    const copy = findCopy(echo, to);
    if (copy === undefined) break;
    copies.push(copy);
    to += copy.count;
  }
  return copies;
}

/**
 * Whether the host has made all these copies again, and so changed something.
 * @param {Echo} echo
 * @param {Copy[]} copies
 */
function isRepeated({ words, known }, copies) {
  let changes = 0;
  for (let each = 0; each < copies.length; each++) {
    const { to, from, count } = copies[each];
    for (let word = 0; word < count; word++) {
      if (words[to + word] !== known[from + word]) return false;
      changes |= words[to + word] ^ known[to + word];
    }
  }
  return changes !== 0;
}

/**
 * For just before a call into `instance`, when a replay's memory is the same as the shadow.
 * @param {RecordedInstance} instance
 * @param {Echo} echo
 */
export function followEcho(instance, echo) {
  const copies = (echo.copies ??= findCopies(echo));
  if (!isRepeated(echo, copies)) {
    if (++echo.misses === MOST_MISSES) instance.echo = undefined;
    return;
  }
  echo.misses = 0;
  begin();
  if (lastWritten !== copies) {
    putNumber(instance.number);
    putNumber(echo.memory);
    for (const { to, from, count } of copies) [to, from, count].forEach((n) => putNumber(n * 4));
    lastWritten = copies;
  }
  const { known } = echo;
  for (let each = 0; each < copies.length; each++) {
    const { to, from, count } = copies[each];
    for (let word = 0; word < count; word++) known[to + word] = known[from + word];
  }
  commit(TAG.memoryCopied);
}
