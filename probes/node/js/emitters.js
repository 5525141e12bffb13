// After one of these, an emitter has little more to say.
const FINAL_EVENTS = ['close', 'end', 'finish', 'exit', 'error', 'aborted'];
const MAX_REMEMBERED = 12;

/**
 * The far end of a pipe. Its past outlives it, since a stream that has failed is soon garbage.
 * @typedef {{stream: WeakRef<object>, subject: string, madeAt: number, emitted: unknown[], pipedAt: number}} Pipe
 */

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
    /** @type {Origin | null} Only of what can hold the loop open. */ origin: null,
    scope: 0,
    /** @type {unknown[]} */ emitted: [],
    /** @type {Map<unknown, number> | null} Where events were emitted to nobody. */ unheard: null,
    awaitsEndAt: 0,
    begunAs: 0, // The ScopeKind of a response that has sent something.
    stoppedAt: 0, // Where it was last paused, unpiped, destroyed or killed.
    /** @type {Pipe | null} The latest pipe into it, */ source: null,
    /** @type {Pipe | null} and out of it. */ sink: null,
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
 * @param {any} process
 * @param {ReturnType<typeof watchRequests>} requests
 * @param {(server: any) => void} onConnection
 */
function watchEmitters(host, EventEmitter, process, requests, onConnection) {
  const prototype = EventEmitter.prototype;
  relyOn(host, 'EventEmitter', EventEmitter, 'init');
  relyOn(host, 'EventEmitter', prototype, '_events');
  new EmitterPast(process);

  /**
   * @param {object} stream
   * @returns {Pipe}
   */
  function pipeWith(stream) {
    const { madeAt = 0, emitted = [] } = EmitterPast.of(stream) ?? {};
    return { stream: new WeakRef(stream), subject: host.classOf(stream), madeAt, emitted, pipedAt: host.stack() };
  }

  /**
   * @param {number} ticket
   * @param {number} what
   * @param {unknown} emitter
   * @param {unknown} name
   */
  function note(ticket, what, emitter, name) {
    const madeAt = EmitterPast.of(emitter)?.madeAt ?? 0;
    // V8 cannot name a class whose constructor is a proxy, as that of a worker is.
    const subject = EmitterPast.of(emitter) && 'resourceLimits' in Object(emitter) ? 'Worker' : host.classOf(emitter);
    host.note(ticket, what, nameId(host, subject), nameId(host, name), madeAt, 1);
  }

  intercept(EventEmitter, 'init', (target, self, args) => {
    if (typeof self === 'object' && self !== null && !EmitterPast.of(self) && Object.isExtensible(self)) {
      const past = EmitterPast.of(new EmitterPast(self));
      if (past) past.madeAt = host.stack();
      if (past && ('ref' in self || 'setNoDelay' in self)) past.origin = noteOrigin(host, self);
    }
    return Reflect.apply(target, self, args);
  });

  /**
   * Node cuts the stack of an unhandled error at `emit`, which V8 cannot do for a proxy.
   * @type {Trap}
   */
  function emitUnhandled(target, self, args) {
    const isOurs = prototype.emit === ourEmit && Reflect.defineProperty(prototype, 'emit', { value: target });
    try {
      return Reflect.apply(target, self, args);
    } finally {
      if (isOurs && prototype.emit === target) Reflect.defineProperty(prototype, 'emit', { value: ourEmit });
    }
  }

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
    if (past.waiters && isFirst && self !== process && (isUnheard || FINAL_EVENTS.includes(name))) {
      for (const { ticket } of past.waiters) note(ticket, NoteKind.EMITTED, self, name);
    }
    const source = name === 'pipe' && EmitterPast.of(args[1]);
    if (source) [past.source, source.sink] = [pipeWith(args[1]), pipeWith(self)];
    if (name === 'pause' || name === 'unpipe') past.stoppedAt = host.stack();
    if (name === 'connection') onConnection(self);
    if (name === 'fail') noteMochaFailure(host, args[1], args[2]);
    if (name === 'error' && !self._events?.error) return emitUnhandled(target, self, args);
    const scope = (args.length > 2 && requests.begin(name, args[1], args[2])) || past.scope;
    if (!scope) return Reflect.apply(target, self, args);
    if (name === 'close') requests.closed(self, scope);
    return applyInScope(host, scope, target, self, args);
  });
  const ourEmit = prototype.emit;

  /** @type {Trap} */
  function listen(target, self, args) {
    const past = EmitterPast.of(self);
    const { 0: name, 1: listener } = args;
    const ticket = typeof listener === 'function' ? host.settingUp() : undefined;
    if (past?.emitted.includes(name) && (ticket || FINAL_EVENTS.includes(name))) {
      note(ticket ?? 0, NoteKind.EMITTED_BEFORE, self, name);
    }
    const unheardAt = ticket && past?.unheard?.get(name);
    if (ticket && unheardAt) host.note(ticket, NoteKind.UNHEARD, 0, nameId(host, name), unheardAt, 1);
    if (name === 'end' && past && self.statusCode) past.awaitsEndAt = host.stack();
    if (ticket) note(ticket, NoteKind.LISTENS, self, name);
    if (ticket && past) {
      past.waiters ??= [];
      if (past.waiters.length === MAX_REMEMBERED) past.waiters.shift();
      past.waiters.push({ ticket, name });
    }
    return Reflect.apply(target, self, args);
  }
  intercept(prototype, 'on', listen);
  intercept(prototype, 'prependListener', listen);
  prototype.addListener = prototype.on;

  intercept(prototype, 'removeListener', (target, self, args) => {
    const result = Reflect.apply(target, self, args);
    const waiters = EmitterPast.of(self)?.waiters;
    if (!waiters || self._events?.[args[0]]) return result;
    for (const { ticket, name } of waiters) {
      if (name === args[0]) note(ticket, NoteKind.LISTENER_REMOVED, self, name);
    }
    return result;
  });
  prototype.off = prototype.removeListener;

  intercept(prototype, 'removeAllListeners', (target, self, args) => {
    for (const { ticket, name } of EmitterPast.of(self)?.waiters ?? []) {
      if (args.length === 0 || args[0] === name) note(ticket, NoteKind.LISTENER_REMOVED, self, name);
    }
    return Reflect.apply(target, self, args);
  });
}

/** @type {WeakMap<object, {madeAt: number, unref: boolean}>} Of signals that have no controller. */
const signalPasts = new WeakMap();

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
    // The signals that follow this one get its reason.
    for (const key of [self.signal, self.signal.reason]) {
      if (Object(key) === key && !abortedAt.has(key)) abortedAt.set(key, host.stack());
    }
    return result;
  });

  for (const name of ['any', 'timeout']) {
    intercept(realm.AbortSignal, name, (target, self, args) => {
      const signal = Reflect.apply(target, self, args);
      signalPasts.set(signal, { madeAt: host.stack(), unref: name === 'timeout' });
      return signal;
    });
  }

  /** @param {any} signal */
  function whereAborted(signal) {
    const past = signalPasts.get(signal);
    return past ? signal.aborted && (abortedAt.get(signal.reason) ?? past.madeAt) : abortedAt.get(signal);
  }

  intercept(realm.EventTarget.prototype, 'addEventListener', (target, self, args) => {
    const ticket = host.settingUp();
    const name = ticket ? nameId(host, args[0]) : 0;
    if (ticket) host.note(ticket, NoteKind.LISTENS, nameId(host, host.classOf(self)), name, 0, 1);
    if (args[0] === 'message') notePort(host, self);
    const missedAt = ticket && args[0] === 'abort' && whereAborted(self);
    if (ticket && missedAt) host.note(ticket, NoteKind.UNHEARD, 0, name, missedAt, 1);
    return Reflect.apply(target, self, args);
  });
}
