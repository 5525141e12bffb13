/**
 * The fields of a row of `objects`.
 * @typedef {{state: number, live?: boolean, unref?: boolean, name?: string, amount?: number, peer?: number}} Condition
 * @typedef {Condition & {kind: number, subject?: string, madeAt?: number, stoppedAt?: number}} Sighting
 */

const MAX_STAGES = 16;
const MAX_CONNECTIONS = 200;

/** Says what Node's objects are doing, from their own fields. */
class Objects {
  /**
   * @param {Host} host
   * @param {Record<string, any>} node
   */
  constructor(host, node) {
    this.host = host;
    this.node = node;
  }

  /**
   * Records the holder of a promise's resolver, and the stages of a pipeline that it waits for.
   * @param {any} holder
   * @param {number} ticket
   */
  describe(holder, ticket) {
    const first = this.#sightStarvedChildBehind(holder) ?? this.#sight(holder, ticket);
    if (!first) return false;
    const stages = [{ relation: /** @type {number} */ (Relation.HOLDER), ...first }];
    const visited = new Set([holder]);
    for (let stream = holder, last = stages[0]; stream && stages.length < MAX_STAGES; last = stages[stages.length - 1]) {
      const upstream = last.state === ObjectState.AWAITS_UPSTREAM;
      const handedOn = last.state === ObjectState.CLOSED && last.name === 'end' && last.relation !== Relation.UPSTREAM;
      if (!upstream && !handedOn && last.state !== ObjectState.AWAITS_DOWNSTREAM) break;
      const pipe = EmitterPast.of(stream)?.[upstream ? 'source' : 'sink'];
      stream = pipe?.stream.deref();
      if (!pipe || visited.has(stream)) break;
      visited.add(stream);
      const next = (stream && this.#sight(stream, 0)) ?? { kind: ObjectKind.STREAM, state: ObjectState.OWES_DATA, ...pipe, ...endOf(pipe.emitted) };
      if (handedOn && next.state === ObjectState.CLOSED && !EmitterPast.of(stream)?.sink) break;
      const stoppedAt = next.state === ObjectState.FAILED ? pipe.pipedAt : next.stoppedAt;
      stages.push({ ...next, stoppedAt, relation: upstream ? Relation.UPSTREAM : Relation.DOWNSTREAM });
    }
    stages[0].live = stages[stages.length - 1].live;
    for (const stage of stages) this.#record(ticket, stage.relation, stage);
    return true;
  }

  /**
   * Records a socket that the program has dialled, and reads from.
   * @param {any} socket
   * @param {number} ticket
   */
  describeConnection(socket, ticket) {
    const reading = socket._readableState;
    const isRead = socket._handle && !reading.ended && (reading.flowing || reading.readableListening);
    // A pipe that only brings input has no port, and is never written to.
    if (!isRead || socket.server || !(socket.remotePort || socket.bytesWritten)) return;
    const seen = { ...this.#sight(socket, 0), kind: ObjectKind.SOCKET, state: ObjectState.OPEN, live: true };
    this.#record(ticket, Relation.CLIENTS, { ...seen, name: seen.name ?? 'a local socket' });
  }

  /** Records the open connections, by which a wait is followed to the server that it talks to. */
  listConnections() {
    const sockets = this.node.process._getActiveHandles().filter((/** @type {any} */ handle) => handle.remotePort);
    for (const socket of sockets.slice(0, MAX_CONNECTIONS)) {
      const sighting = this.#sight(socket, 0);
      const peer = EmitterPast.of(socket._httpMessage)?.scope ?? 0;
      const madeAt = EmitterPast.of(socket._httpMessage)?.madeAt || sighting?.madeAt;
      if (sighting) this.#record(0, Relation.OPEN, { ...sighting, peer, madeAt });
    }
  }

  /**
   * @param {number} ticket
   * @param {number} relation
   * @param {Sighting} seen
   */
  #record(ticket, relation, seen) {
    const { host } = this;
    host.object(ticket, relation, seen.kind, seen.state, Number(seen.live ?? 0), Number(seen.unref ?? 0),
      nameId(host, seen.subject), host.intern(seen.name ?? ''), seen.madeAt ?? 0, seen.stoppedAt ?? 0, seen.peer ?? 0, seen.amount ?? 0);
  }

  /**
   * @param {any} object
   * @param {number} ticket
   * @returns {Sighting | undefined}
   */
  #sight(object, ticket) {
    let subject = this.host.classOf(object);
    if (subject === 'EventTarget') {
      if (!('throwIfAborted' in object)) return undefined;
      subject = 'AbortSignal';
    }
    if (!('_events' in object) && subject.includes('Stream')) return webStreamSighting(this.host, object);
    const [past, timer] = [EmitterPast.of(object), TimerPast.of(object)];
    // Node makes an HTTP message with none of the program's code on the stack.
    const madeAt = ('httpVersion' in object && past?.awaitsEndAt) || (past?.madeAt ?? (timer?.ticket ? timer.stack : 0));
    return { subject, madeAt, stoppedAt: past?.stoppedAt, ...this.#kindAndCondition(object, subject, ticket) };
  }

  /**
   * @param {any} object
   * @param {string} subject
   * @param {number} ticket
   * @returns {Sighting}
   */
  #kindAndCondition(object, subject, ticket) {
    const { OPEN, OVER } = ObjectState;
    if (Object.hasOwn(object, '_onTimeout')) {
      const state = object._destroyed ? OVER : object._repeat ? ObjectState.REPEATING : ObjectState.ONCE;
      return { kind: ObjectKind.TIMER, state, live: state !== OVER, unref: !object.hasRef(), amount: object._idleTimeout };
    }
    if (object === this.node.process) {
      const events = EmitterPast.of(object)?.waiters?.filter((waiter) => waiter.ticket === ticket) ?? [];
      const isOwn = events.length > 0 && !events.some(({ name }) => /^(SIG|message$|disconnect$)/.test(String(name)));
      return { kind: isOwn ? ObjectKind.EMITTER : ObjectKind.PROCESS, state: OPEN, live: !isOwn };
    }
    if (subject === 'AbortSignal') return { kind: ObjectKind.ABORT_SIGNAL, state: object.aborted ? OVER : OPEN, ...signalPasts.get(object) };
    if ('threadId' in object && 'terminate' in object) {
      const live = object.threadId > 0;
      return { kind: ObjectKind.WORKER, state: live ? OPEN : OVER, live, peer: object.threadId };
    }
    if ('spawnargs' in object) return { kind: ObjectKind.CHILD, peer: object.pid, ...this.#childCondition(object) };
    if ('postMessage' in object && 'hasRef' in object) return { kind: ObjectKind.PORT, state: OPEN, live: object.hasRef() };
    if ('_connections' in object && object._connections > 0 && !object._handle) {
      return { kind: ObjectKind.SERVER, state: ObjectState.CLOSING, live: true, amount: object._connections };
    }
    const unref = object._handle?.hasRef?.() === false;
    const socket = object.socket?.remotePort ? object.socket : object;
    const isStream = Boolean(object._readableState ?? object._writableState);
    const condition = isStream ? streamCondition(object) : (endOf(EmitterPast.of(object)?.emitted ?? []) ?? { state: OPEN, live: hasSource(object) });
    if (socket.remotePort && !condition.name) {
      const address = socket.remoteFamily === 'IPv6' ? `[${socket.remoteAddress}]` : socket.remoteAddress;
      return { kind: ObjectKind.SOCKET, ...condition, unref, name: `${address}:${socket.remotePort}`, amount: socket.localPort };
    }
    return { kind: isStream ? ObjectKind.STREAM : '_connections' in object ? ObjectKind.SERVER : ObjectKind.EMITTER, unref, ...condition };
  }

  /**
   * A child's output stays silent for as long as the child waits for its input.
   * @param {any} output
   */
  #sightStarvedChildBehind(output) {
    if (!output._handle) return undefined;
    const child = this.node.process._getActiveHandles().find((/** @type {any} */ each) => each.stdout === output || each.stderr === output);
    const sighting = child && this.#sight(child, 0);
    return sighting?.state === ObjectState.INPUT_OPEN && !sighting.live ? sighting : undefined;
  }

  /**
   * @param {any} child
   * @returns {Condition}
   */
  #childCondition(child) {
    const full = ['stdout', 'stderr'].find((name) => isFull(child[name]));
    if (full) return { state: ObjectState.OUTPUT_FULL, name: full };
    if (!child._handle) return { state: ObjectState.OVER };
    const amount = child.stdin?.bytesWritten ?? 0;
    const canBeFed = child.stdin && !child.stdin.writableEnded;
    const starves = canBeFed && this.#readsItsInput(child.pid);
    const state = starves || (canBeFed && amount > 0) ? ObjectState.INPUT_OPEN : ObjectState.OPEN;
    return { state, live: !starves, unref: !child._handle.hasRef(), amount };
  }

  /**
   * Whether a process is blocked in read(0, ...).
   * @param {number} pid
   */
  #readsItsInput(pid) {
    const read = this.node.process.arch === 'x64' ? 0 : 63;
    try {
      return this.node.fs.readFileSync(`/proc/${pid}/syscall`, 'utf8').startsWith(`${read} 0x0 `);
    } catch {
      return false;
    }
  }
}
