/**
 * The probe, as bindings.cpp offers it. A ticket names a pending promise, and a scope a root.
 * @typedef {object} Host
 * @property {(text: string) => number} intern
 * @property {(object: unknown) => string} classOf
 * @property {(isError: boolean, text: unknown) => void} console
 * @property {(isRejection: boolean, error: unknown) => void} error
 * @property {(ending: number, exitCode: unknown) => void} finish
 * @property {(objectOfContext: unknown) => void} observe
 * @property {() => void} noteMicrotasks
 * @property {() => number} stack
 * @property {() => number | undefined} settingUp The promise that the caller is wiring up.
 * @property {(promise: unknown) => number | undefined} ticketOf
 * @property {(ticket: number) => boolean} isPending
 * @property {(ticket: number) => number} siteOf
 * @property {(ticket: number) => string} makerOf The file and function that made a promise.
 * @property {(object: unknown) => any} realmOf
 * @property {(ticket: number, what: number, subject: number, name: number, otherStack: number,
 *   count: number) => void} note With a ticket of zero, it is about the whole isolate.
 * @property {(kind: number, name: number, text: string) => number} beginRoot
 * @property {(scope: number, ticket: number) => void} setRootPromise
 * @property {(scope: number) => void} endRoot
 * @property {(scope: number) => void} abandonRoot
 * @property {(scope: number) => void} giveUpRoot
 * @property {(scope: number) => number} enterScope Returns the scope that was current.
 */

// These follow the choices in core/record/events.h.
const Ending = { IDLE: 1, EXIT: 2, ERROR: 3 };
const RootKind = { TEST: 1, REQUEST: 2 };
const HolderKind = { TIMER: 1, EMITTER: 2, WORKER: 3, CHILD: 4, SIGNAL: 5 };
const What = {
  TIMER_SET: 0,
  TIMER_CLEARED: 1,
  LISTENS: 2,
  EMITTED_BEFORE: 3,
  EMITTED: 4,
  LISTENER_REMOVED: 5,
  TIMER_UNREF: 7,
  OWN_MICROTASK_QUEUE: 8,
  BLOCKS: 11,
  UNHEARD: 12,
};

/** @type {Map<string, number>} */
const nameIds = new Map();

/**
 * Interns a name. A program may make them up without end, so only the first thousands are kept.
 * @param {Host} host
 * @param {unknown} name
 */
function nameId(host, name) {
  if (typeof name !== 'string' || name.length > 60) return 0;
  if (!nameIds.has(name) && nameIds.size < 5000) nameIds.set(name, host.intern(name));
  return nameIds.get(name) ?? 0;
}

/**
 * @param {Host} host
 * @param {number} scope
 * @param {Function} target
 * @param {unknown} self
 * @param {unknown[]} args
 */
function applyInScope(host, scope, target, self, args) {
  const outer = host.enterScope(scope);
  try {
    return Reflect.apply(target, self, args);
  } finally {
    host.enterScope(outer);
  }
}
