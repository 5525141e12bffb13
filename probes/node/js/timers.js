/** @type {WeakMap<object, {ticket: number, setAt: number, test: number}>} */
const timerPasts = new WeakMap();

/**
 * Notes the timers that a promise sets, and who clears them or lets the program end without them.
 * @param {Host} host
 * @param {any} realm
 * @param {any} timers
 */
function watchTimers(host, realm, timers) {
  const testOfDeadline = watchTestDeadlines(host);
  let watchesUnref = false;

  /** @type {Trap} */
  function unref(target, timer, args) {
    const past = timerPasts.get(timer);
    if (!past?.test) host.note(past?.ticket ?? 0, NoteKind.TIMER_UNREF, 0, 0, 0, 1);
    return Reflect.apply(target, timer, args);
  }

  /** @type {Trap} */
  function set(target, self, args) {
    const timer = Reflect.apply(target, self, args);
    if (!watchesUnref) {
      relyOn(host, 'Timeout', timer, '_onTimeout', '_idleTimeout', '_repeat', '_destroyed');
      intercept(Reflect.getPrototypeOf(timer), 'unref', unref);
    }
    watchesUnref = true;
    const ticket = host.settingUp();
    if (!ticket) return timer;
    const test = testOfDeadline(ticket, timer);
    timerPasts.set(timer, { ticket, setAt: host.stack(), test });
    if (!test) host.note(ticket, NoteKind.TIMER_SET, 0, nameId(host, target.name), 0, timer._idleTimeout);
    return timer;
  }

  /** @type {Trap} */
  function clear(target, self, args) {
    const past = timerPasts.get(args[0]);
    if (past?.test) {
      host.endRoot(past.test);
    } else if (past && !args[0]._destroyed) {
      host.note(past.ticket, NoteKind.TIMER_CLEARED, 0, 0, past.setAt, 1);
    }
    return Reflect.apply(target, self, args);
  }

  for (const [name, trap] of Object.entries({ setTimeout: set, setInterval: set, clearTimeout: clear, clearInterval: clear })) {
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
