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
 * @property {() => void} stepBack Stops recording drains, and the start of calls.
 * @property {() => number} now
 * @property {() => number} stack
 * @property {(otherwise?: number) => number} origin The stack, or that of a wait behind it if the program is only on that.
 * @property {() => number | undefined} settingUp The promise that the caller is wiring up.
 * @property {(promise: unknown) => number | undefined} ticketOf
 * @property {(library: string) => number | undefined} awaitedBy The program's newest promise that a script in this folder waits for.
 * @property {(ticket: number) => boolean} isPending
 * @property {(ticket: number) => number} siteOf
 * @property {(ticket: number) => string} makerOf The file and function that made a promise.
 * @property {() => string | undefined} caller The file of the innermost frame.
 * @property {(object: unknown) => any} realmOf
 * @property {(ticket: number, what: number, subject: number, name: number, otherStack: number,
 *   count: number) => void} note With a ticket of zero, it is about the whole isolate.
 * @property {(ticket: number) => number | undefined} stackOf
 * @property {(ticket: number, ...fields: number[]) => void} object A row of `objects`, from `relation` on.
 * @property {(kind: number, name: number, stack: number, amount: number, count: number, ageMs: number) => void} handle
 * @property {(what: number, subject: string) => void} gap
 * @property {(state: number, withinBudget?: boolean) => void} counting
 * @property {(v8Id: number) => number} findScript Zero for one that has been on no stack.
 * @property {(v8Id: number, name: string, source: string, mapUrl: string) => number} addScript
 * @property {(script: number, ranges: string) => void} counts
 * @property {(kind: number, name: number, text: string) => number} beginRoot
 * @property {(scope: number, ticket: number) => void} setRootPromise
 * @property {(scope: number, kind: number) => void} feedRoot
 * @property {(scope: number) => void} endRoot
 * @property {(scope: number) => void} abandonRoot
 * @property {(scope: number) => void} giveUpRoot
 * @property {(scope: number) => number} enterScope Returns the scope that was current.
 */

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
 * Reports each of Node's internals that a hook relies on and this Node lacks.
 * @param {Host} host
 * @param {string} label
 * @param {any} object
 * @param {PropertyKey[]} keys
 */
function relyOn(host, label, object, ...keys) {
  for (const key of keys) {
    if (!object || !(key in object)) host.gap(Gap.NODE_INTERNAL, `${label}.${String(key)}`);
  }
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
