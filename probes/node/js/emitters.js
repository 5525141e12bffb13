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
    scope: 0,
    /** @type {unknown[]} */ emitted: [],
    /** @type {Map<unknown, number> | null} Where events were emitted to nobody. */ unheard: null,
    awaitsEndAt: 0,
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
 * @param {(server: any) => void} onConnection
 */
function watchEmitters(host, EventEmitter, process, onConnection) {
  const prototype = EventEmitter.prototype;
  const requests = watchRequests(host);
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
    if (past.waiters && isFirst && self !== process && (isUnheard || FINAL_EVENTS.includes(name))) {
      for (const { ticket } of past.waiters) note(ticket, NoteKind.EMITTED, self, name);
    }
    const source = name === 'pipe' && EmitterPast.of(args[1]);
    if (source) [past.source, source.sink] = [pipeWith(args[1]), pipeWith(self)];
    if (name === 'pause' || name === 'unpipe') past.stoppedAt = host.stack();
    if (name === 'connection') onConnection(self);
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
  });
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
    const ticket = host.settingUp();
    const name = ticket ? nameId(host, args[0]) : 0;
    if (ticket) host.note(ticket, NoteKind.LISTENS, nameId(host, host.classOf(self)), name, 0, 1);
    const missedAt = args[0] === 'abort' && abortedAt.get(self);
    if (ticket && missedAt) host.note(ticket, NoteKind.UNHEARD, 0, name, missedAt, 1);
    return Reflect.apply(target, self, args);
  });
}
