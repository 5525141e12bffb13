// Sends the log over the inspector. A message takes some tens of microseconds, so in a burst of
// records most wait for a later one, or for the end of the task.
import { engine } from './engine.js';
import { ask, limitBytes, send } from './link.js';

const PAGE_BYTES = 1 << 16;
const LONGEST_BURST = 200;
const TICKS_PER_MESSAGE = 20_000;

const queueMicrotask = Promise.prototype.then.bind(Promise.resolve());
const { toBase64 } = /** @type {any} */ (Uint8Array.prototype);

/** @type {Uint8Array[]} Those that are not wholly sent. */
let pages = [];
// In the first of them; and how far whole records reach in the last.
let sent = 0;
let whole = 0;
let hasBegun = false;
let isQueued = false;
let isMidRecord = false;
// When the messages so far will have been paid for.
let debt = 0;
let nextId = 0;
let idsLeft = 0;

export function flush() {
  if (isMidRecord) return;
  for (const page of pages) {
    const end = page === pages.at(-1) ? whole : PAGE_BYTES;
    if (end > sent) {
      send(`${hasBegun ? 'more' : 'log'} ${toBase64.call(page.subarray(sent, end))}`);
      hasBegun = true;
    }
    sent = page === pages.at(-1) ? whole : 0;
  }
  pages = pages.slice(-1);
}

function flushAfterTask() {
  isQueued = false;
  flush();
}

/** @type {Sink} */
export const sink = {
  pageBytes: PAGE_BYTES,
  limitBytes,
  nextPage() {
    const page = new Uint8Array(PAGE_BYTES);
    pages.push(page);
    isMidRecord = true;
    return page;
  },
  publish(position, isUrgent) {
    whole = position;
    isMidRecord = false;
    const now = engine.now();
    if (isUrgent || pages.length > 1 || debt - now < LONGEST_BURST * TICKS_PER_MESSAGE) {
      debt = Math.max(debt, now) + (isUrgent || pages.length > 1 ? 0 : TICKS_PER_MESSAGE);
      flush();
    } else if (!isQueued) {
      isQueued = true;
      queueMicrotask(flushAfterTask);
    }
  },
  newId() {
    if (idsLeft === 0) [nextId, idsLeft] = ask('ids');
    idsLeft--;
    return nextId++;
  },
  noteLimit: (reason) => send(`limit ${reason}`),
};
