const MAX_NUMBERED_TIMERS = 1000;

/** What is remembered of a timer, where the program cannot see it. */
class TimerPast extends Existing {
  #past = { ticket: 0, stack: 0, time: 0, test: 0, unrefAt: 0 };

  /** @param {any} timer */
  static of(timer) {
    return typeof timer === 'object' && timer !== null && #past in timer ? timer.#past : undefined;
  }
}

/**
 * Notes the timers that a promise sets, and who clears them or lets the program end without them.
 * @param {Host} host
 * @param {any} realm
 * @param {any} timers
 */
function watchTimers(host, realm, timers) {
  const testOfDeadline = watchTestDeadlines(host);
  const noteJasmineDeadline = watchJasmine(host, realm);
  /** @type {Map<string, WeakRef<object>>} The timers of promises that were turned into numbers. */
  const byNumber = new Map();
  /** @type {WeakMap<Function, number>} A library's callback may set its own timer again and again. */
  const origins = new WeakMap();
  let watchesTimeouts = false;
  let watchesImmediates = false;

  /** @param {any} timer */
  function noteCleared(timer) {
    const past = TimerPast.of(timer);
    if (past?.test) {
      host.endRoot(past.test);
    } else if (past?.ticket && !timer._destroyed) {
      host.note(past.ticket, NoteKind.TIMER_CLEARED, 0, 0, past.stack, 1);
    }
  }

  /** @type {Trap} */
  function close(target, timer, args) {
    noteCleared(timer);
    return Reflect.apply(target, timer, args);
  }

  /** @type {Trap} */
  function clear(target, self, args) {
    const isNumber = typeof args[0] === 'number' || typeof args[0] === 'string';
    const timer = isNumber ? byNumber.get(String(args[0]))?.deref() : args[0];
    // Neither function clears the other's kind.
    if (TimerPast.of(timer) && '_onImmediate' in timer === (target.name === 'clearImmediate')) noteCleared(timer);
    return Reflect.apply(target, self, args);
  }

  /** @type {Trap} */
  function toNumber(target, timer, args) {
    const number = Reflect.apply(target, timer, args);
    if (TimerPast.of(timer)?.ticket) byNumber.set(String(number), new WeakRef(timer));
    if (byNumber.size > MAX_NUMBERED_TIMERS) byNumber.delete(byNumber.keys().next().value ?? '');
    return number;
  }

  /** @type {Trap} */
  function unref(target, timer, args) {
    const past = TimerPast.of(timer);
    if (!past?.test && !past?.unrefAt) host.note(past?.ticket ?? 0, NoteKind.TIMER_UNREF, 0, 0, 0, 1);
    if (past && !past.test) past.unrefAt ||= host.stack();
    return Reflect.apply(target, timer, args);
  }

  /** @type {Trap} */
  function ref(target, timer, args) {
    const past = TimerPast.of(timer);
    if (past?.unrefAt) host.note(past.ticket, NoteKind.TIMER_REF, 0, 0, past.unrefAt, 1);
    if (past) past.unrefAt = 0;
    return Reflect.apply(target, timer, args);
  }

  /** @type {Trap} */
  function refresh(target, timer, args) {
    const result = Reflect.apply(target, timer, args);
    noteTimerList(timer);
    return result;
  }

  /** @param {any} timer */
  function watchTimeouts(timer) {
    watchesTimeouts = true;
    relyOn(host, 'Timeout', timer, '_onTimeout', '_idleTimeout', '_repeat', '_destroyed', '_idlePrev');
    const prototype = Reflect.getPrototypeOf(timer);
    for (const [name, trap] of Object.entries({ unref, ref, refresh, close })) intercept(prototype, name, trap);
    intercept(prototype, dispose, close);
    intercept(prototype, Symbol.toPrimitive, toNumber);
  }

  /** @type {Trap} */
  function set(target, self, args) {
    const timer = Reflect.apply(target, self, args);
    if (!watchesTimeouts) watchTimeouts(timer);
    noteTimerList(timer);
    noteJasmineDeadline(timer);
    const past = TimerPast.of(new TimerPast(timer));
    if (!past) return timer;
    const ticket = (past.ticket = host.settingUp() ?? 0);
    past.stack = ticket ? host.stack() : host.origin(origins.get(args[0]));
    if (!ticket) origins.set(args[0], past.stack);
    past.time = Date.now();
    if (!ticket) return timer;
    past.test = testOfDeadline(ticket, timer);
    if (!past.test) host.note(ticket, NoteKind.TIMER_SET, 0, nameId(host, target.name), 0, timer._idleTimeout);
    return timer;
  }

  /** @type {Trap} */
  function setImmediate(target, self, args) {
    const immediate = Reflect.apply(target, self, args);
    const ticket = host.settingUp();
    if (!ticket) return immediate;
    if (!watchesImmediates) intercept(Reflect.getPrototypeOf(immediate), dispose, close);
    watchesImmediates = true;
    const past = TimerPast.of(new TimerPast(immediate));
    if (past) past.ticket = ticket;
    return immediate;
  }

  const { dispose } = realm.Symbol;
  const traps = { setTimeout: set, setInterval: set, setImmediate, clearTimeout: clear, clearInterval: clear, clearImmediate: clear };
  for (const [name, trap] of Object.entries(traps)) {
    const isGlobal = realm[name] === timers[name];
    intercept(timers, name, trap);
    if (isGlobal) realm[name] = timers[name];
  }
}

/**
 * These starve the loop as promises do, and V8's hook does not see them.
 * @param {Host} host
 * @param {any} realm
 * @param {any} process
 */
function watchTicks(host, realm, process) {
  let queued = 0;
  /** @type {Trap} */
  function count(target, self, args) {
    queued = (queued + 1) % 256;
    if (queued === 0) host.noteMicrotasks();
    return Reflect.apply(target, self, args);
  }
  intercept(process, 'nextTick', count);
  intercept(realm, 'queueMicrotask', count);
}
