// What holds the event loop open. Node lists its handles, but not its timers or its workers.

/**
 * @typedef {{stack: number, time: number}} Origin
 * @typedef {{kind: number, name?: string, amount?: number, count?: number, origin?: Origin | null}} Holder
 */

const MAX_HOLDERS = 100;
const MAX_NEW_TIMER_LISTS = 1000;

/** A set that keeps nothing alive, and can be listed. */
class WeakList {
  /** @type {WeakRef<object>[]} */
  #refs = [];
  #members = new WeakSet();
  #room = 64;

  /** @param {object} object */
  add(object) {
    if (this.#members.has(object)) return;
    this.#members.add(object);
    if (this.#refs.push(new WeakRef(object)) < this.#room) return;
    this.#refs = this.#refs.filter((ref) => ref.deref());
    this.#room = 2 * this.#refs.length + 64;
  }

  /** @returns {any[]} */
  list() {
    return this.#refs.map((ref) => ref.deref()).filter(Boolean);
  }
}

const timerLists = new WeakList();
/** @type {Map<number, object>} By duration. A list may live for one timer, and a WeakRef is slow. */
const newTimerLists = new Map();
const workers = new WeakList();
/** @type {WeakMap<object, Origin>} */
const portOrigins = new WeakMap();

/**
 * Node keeps the timers of one duration in a ring, with the newest next to its head.
 * @param {any} timer
 */
function noteTimerList(timer) {
  const head = timer?._idlePrev;
  if (head?.msecs === undefined) return;
  if (newTimerLists.set(head.msecs, head).size > MAX_NEW_TIMER_LISTS) weakenTimerLists();
}

// Before a snapshot too, in which no path may lead through the probe.
function weakenTimerLists() {
  for (const head of newTimerLists.values()) timerLists.add(head);
  newTimerLists.clear();
}

/**
 * @param {Host} host
 * @param {object} emitter
 * @returns {Origin}
 */
function noteOrigin(host, emitter) {
  if ('getHeapSnapshot' in emitter) workers.add(emitter);
  return { stack: host.origin(), time: Date.now() };
}

/**
 * A port holds the loop from its first listener for messages.
 * @param {Host} host
 * @param {unknown} target
 */
function notePort(host, target) {
  if (typeof target === 'object' && target !== null && !portOrigins.has(target)) portOrigins.set(target, noteOrigin(host, target));
}

/** @param {any} address What `address()` gives. */
function spelledAddress(address) {
  if (typeof address !== 'object' || address === null) return String(address ?? '');
  return address.address?.includes(':') ? `[${address.address}]:${address.port}` : `${address.address}:${address.port}`;
}

/**
 * @param {any} socket
 * @returns {Holder | undefined} Nothing, for one that neither reads nor writes.
 */
function socketHolder(socket) {
  const origin = EmitterPast.of(socket)?.origin;
  const isReading = socket._handle?.reading && !socket.readableEnded;
  if (!isReading && !socket.connecting && !socket.writableLength) return undefined;
  if (socket.fd === 0) return { kind: HandleKind.INPUT, origin };
  if (socket._isStdio) return { kind: HandleKind.OUTPUT };
  if (socket._server) {
    const stack = EmitterPast.of(socket._server)?.origin?.stack ?? 0;
    return { kind: HandleKind.ACCEPTED, amount: socket.localPort, origin: origin && { ...origin, stack } };
  }
  const name = socket.remotePort ? spelledAddress({ address: socket.remoteAddress, port: socket.remotePort }) : '';
  return { kind: HandleKind.CONNECTION, name, origin: EmitterPast.of(socket._httpMessage)?.origin ?? origin };
}

/**
 * @param {Host} host
 * @param {any} owner What Node gives for a handle that is referenced.
 * @returns {Holder | undefined}
 */
function handleHolder(host, owner) {
  const origin = EmitterPast.of(owner)?.origin;
  if ('spawnargs' in owner) return { kind: HandleKind.CHILD, name: owner.spawnfile, amount: owner.pid, origin };
  if ('_connections' in owner) return { kind: HandleKind.SERVER, name: spelledAddress(owner.address()), origin };
  if ('connecting' in owner) return socketHolder(owner);
  if ('addMembership' in owner) {
    return bySymbol(owner, 'state symbol')?.receiving ? { kind: HandleKind.DATAGRAM, name: spelledAddress(owner.address()), origin } : undefined;
  }
  if ('postMessage' in owner) return { kind: HandleKind.PORT, origin: portOrigins.get(owner) };
  const name = host.classOf(owner);
  const kind = { FSWatcher: HandleKind.WATCHER, StatWatcher: HandleKind.POLLER, Pipe: HandleKind.CHANNEL }[name];
  return { kind: kind ?? HandleKind.OTHER, name, origin };
}

/**
 * @param {Host} host
 * @param {any} process
 * @returns {Generator<Holder | undefined>}
 */
function* loopHolders(host, process) {
  const handles = new Set(process._getActiveHandles());
  for (const worker of workers.list()) {
    for (const port of ['kPort', 'kPublicPort']) handles.delete(bySymbol(worker, port));
    if (bySymbol(worker, 'kHandle')?.hasRef()) yield { kind: HandleKind.WORKER, amount: worker.threadId, origin: EmitterPast.of(worker)?.origin };
  }
  // A child's pipes go with it.
  for (const owner of handles) {
    if (!('spawnargs' in owner)) continue;
    for (const pipe of [...(owner.stdio ?? []), bySymbol(owner, 'kChannelHandle')]) handles.delete(pipe);
  }
  for (const owner of handles) yield handleHolder(host, owner);
  for (const request of process._getActiveRequests()) {
    const name = host.classOf(request);
    if (!/Connect|Write|Shutdown/.test(name)) yield { kind: HandleKind.OPERATION, name };
  }

  const active = process.getActiveResourcesInfo();
  const countOf = (/** @type {string} */ type) => active.filter((/** @type {string} */ each) => each === type).length;
  let unseenTimers = countOf('Timeout');
  for (const head of timerLists.list()) {
    for (let timer = head._idleNext; timer && timer !== head; timer = timer._idleNext) {
      const origin = TimerPast.of(timer);
      if (!origin || !timer.hasRef()) continue;
      --unseenTimers;
      yield { kind: timer._repeat ? HandleKind.INTERVAL : HandleKind.TIMEOUT, amount: timer._idleTimeout, origin };
    }
  }
  if (unseenTimers > 0) yield { kind: HandleKind.UNSEEN_TIMER, count: unseenTimers };
  if (countOf('Immediate') > 0) yield { kind: HandleKind.IMMEDIATE, count: countOf('Immediate') };
}

/**
 * Records one row for all that are of one kind and come from one place.
 * @param {Host} host
 * @param {any} process
 */
function listHandles(host, process) {
  weakenTimerLists();
  const now = Date.now();
  /** @type {Map<string, Holder & {count: number, time: number}>} */
  const groups = new Map();
  for (const holder of loopHolders(host, process)) {
    if (!holder) continue;
    const { kind, name, origin, count = 1 } = holder;
    const hasOwnThread = kind === HandleKind.CHILD || kind === HandleKind.WORKER;
    const key = `${kind} ${origin?.stack} ${name} ${hasOwnThread ? holder.amount : ''}`;
    const group = groups.get(key) ?? { ...holder, count: 0, time: now };
    groups.set(key, group);
    group.count += count;
    group.time = Math.min(group.time, origin?.time ?? now);
  }
  for (const { kind, name, origin, amount, count, time } of [...groups.values()].slice(0, MAX_HOLDERS)) {
    host.handle(kind, host.intern(name ?? ''), origin?.stack ?? 0, amount ?? 0, count, now - time);
  }
}
