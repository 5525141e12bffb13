// After one of these, an emitter has little more to say.
const FINAL_EVENTS = ['close', 'end', 'finish', 'exit', 'error', 'aborted'];
const MAX_REMEMBERED = 12;

// A constructor that returns its argument lets a subclass put a private field on any object.
class Existing {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** What is remembered of an emitter, where the program cannot see it. */
class EmitterPast extends Existing {
  #past = {
    madeAt: 0,
    scope: 0,
    /** @type {unknown[]} */ emitted: [],
    /** @type {Map<unknown, number> | null} Where events were emitted to nobody. */ unheard: null,
    awaitsEndAt: 0,
    /** @type {WeakRef<object> | null} The stream that is piped into it. */ source: null,
    /** @type {{ticket: number, name: unknown}[] | null} */ waiters: null,
  };

  /** @param {any} emitter */
  static of(emitter) {
    return typeof emitter === 'object' && emitter !== null && #past in emitter ? emitter.#past : undefined;
  }
}

/**
 * Notes which events a promise listens for, and which came too early or in their place.
 * @param {Host} host
 * @param {any} EventEmitter
 */
function watchEmitters(host, EventEmitter) {
  const prototype = EventEmitter.prototype;
  const requests = watchRequests(host);

  /**
   * @param {number} ticket
   * @param {number} what
   * @param {unknown} emitter
   * @param {unknown} name
   */
  function note(ticket, what, emitter, name) {
    const madeAt = EmitterPast.of(emitter)?.madeAt ?? 0;
    host.note(ticket, what, nameId(host, host.classOf(emitter)), nameId(host, name), madeAt, 1);
  }

  intercept(EventEmitter, 'init', (target, self, args) => {
    if (typeof self === 'object' && self !== null && !EmitterPast.of(self) && Object.isExtensible(self)) {
      const past = EmitterPast.of(new EmitterPast(self));
      if (past) past.madeAt = host.stack();
    }
    return Reflect.apply(target, self, args);
  });

  intercept(prototype, 'emit', (target, self, args) => {
    const past = EmitterPast.of(self);
    if (!past) return Reflect.apply(target, self, args);
    const name = args[0];
    const isFirst = !past.emitted.includes(name);
    // Streams emit to nobody all the time, and from Node's own code.
    const isUnheard = isFirst && !self._events?.[name] && !('destroyed' in self);
    if (isFirst && (past.emitted.length < MAX_REMEMBERED || FINAL_EVENTS.includes(name))) {
      past.emitted.push(name);
      if (isUnheard) (past.unheard ??= new Map()).set(name, host.stack());
    }
    if (past.waiters && isFirst && (isUnheard || FINAL_EVENTS.includes(name))) {
      for (const { ticket } of past.waiters) note(ticket, What.EMITTED, self, name);
    }
    if (name === 'pipe' && EmitterPast.of(args[1])) past.source = new WeakRef(args[1]);
    const scope = name === 'request' ? requests.begin(args[1], args[2]) : past.scope;
    if (!scope) return Reflect.apply(target, self, args);
    if (name === 'close') requests.closed(self, scope);
    return applyInScope(host, scope, target, self, args);
  });

  intercept(prototype, 'on', (target, self, args) => {
    const past = EmitterPast.of(self);
    const [name, listener] = args;
    const ticket = typeof listener === 'function' ? host.settingUp() : undefined;
    if (past?.emitted.includes(name) && (ticket || FINAL_EVENTS.includes(name))) {
      note(ticket ?? 0, What.EMITTED_BEFORE, self, name);
    }
    const unheardAt = ticket && past?.unheard?.get(name);
    if (ticket && unheardAt) host.note(ticket, What.UNHEARD, 0, nameId(host, name), unheardAt, 1);
    if (name === 'end' && past && self.statusCode) past.awaitsEndAt = host.stack();
    if (ticket) note(ticket, What.LISTENS, self, name);
    if (ticket && past) {
      past.waiters ??= [];
      if (past.waiters.length === MAX_REMEMBERED) past.waiters.shift();
      past.waiters.push({ ticket, name });
    }
    return Reflect.apply(target, self, args);
  });
  prototype.addListener = prototype.on;

  intercept(prototype, 'removeAllListeners', (target, self, args) => {
    for (const { ticket, name } of EmitterPast.of(self)?.waiters ?? []) {
      if (args.length === 0 || args[0] === name) note(ticket, What.LISTENER_REMOVED, self, name);
    }
    return Reflect.apply(target, self, args);
  });
}

/**
 * An AbortSignal fires once, and is no EventEmitter.
 * @param {Host} host
 * @param {any} realm
 */
function watchAborts(host, realm) {
  /** @type {WeakMap<object, number>} */
  const abortedAt = new WeakMap();

  intercept(realm.AbortController.prototype, 'abort', (target, self, args) => {
    const result = Reflect.apply(target, self, args);
    if (!abortedAt.has(self.signal)) abortedAt.set(self.signal, host.stack());
    return result;
  });

  intercept(realm.EventTarget.prototype, 'addEventListener', (target, self, args) => {
    const ticket = abortedAt.has(self) && args[0] === 'abort' && host.settingUp();
    if (ticket) host.note(ticket, What.UNHEARD, 0, nameId(host, 'abort'), abortedAt.get(self) ?? 0, 1);
    return Reflect.apply(target, self, args);
  });
}
