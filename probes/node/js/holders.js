/**
 * Says what a timer or an emitter is doing, from Node's own fields.
 * @param {any} object
 * @param {any} process
 * @returns {{kind: number, live: boolean, detail?: string, peer?: number} | undefined}
 */
function holderState(object, process) {
  if (Object.hasOwn(object, '_onTimeout')) {
    if (object._destroyed) return { kind: HolderKind.TIMER, live: false, detail: 'has fired or was cleared' };
    const detail = `${object._repeat ? 'repeats every' : 'was set for'} ${object._idleTimeout} ms`;
    return { kind: HolderKind.TIMER, live: true, detail: object.hasRef() ? detail : `${detail} and is unref'ed` };
  }
  if (object === process) return { kind: HolderKind.SIGNAL, live: true };
  if ('threadId' in object && 'terminate' in object) {
    const live = object.threadId > 0;
    return { kind: HolderKind.WORKER, live, detail: live ? 'is running' : 'has exited', peer: object.threadId };
  }
  if ('spawnargs' in object) return childState(object);
  if ('postMessage' in object && 'hasRef' in object) return { kind: HolderKind.EMITTER, live: object.hasRef() };

  if (object._connections > 0 && !object._handle) {
    return { kind: HolderKind.EMITTER, live: true, detail: `is closing, with ${object._connections} still connected` };
  }

  const emitted = EmitterPast.of(object)?.emitted ?? [];
  const last = FINAL_EVENTS.find((name) => name !== 'error' && name !== 'finish' && emitted.includes(name));
  if (last) return { kind: HolderKind.EMITTER, live: false, detail: `has already emitted '${last}'` };
  if (object._writableState?.writing && !object._handle && !object.fd && !object._readableState?.length) {
    return { kind: HolderKind.EMITTER, live: false, detail: 'has not called the callback of its last write' };
  }
  if (object._writableState?.ending === false && !object.connect && !object._writableState.length && !isUnread(object)) {
    const first = startOfPipe(object);
    const live = first !== object && !first.readableEnded && hasSource(first) && !first.destroyed;
    return { kind: HolderKind.EMITTER, live, detail: live ? 'is waiting for what is piped into it' : 'has not been ended' };
  }
  const unread = isUnread(object) || (object._readableState && object._readableState.flowing === null && !object._handle);
  return { kind: HolderKind.EMITTER, live: hasSource(object) && !unread, detail: unread ? 'is not being read' : undefined };
}

/** @param {any} stream */
function hasSource(stream) {
  return Boolean(stream._handle ?? stream.socket?._handle ?? stream.input?._handle ?? stream.fd);
}

/** @param {any} stream */
function startOfPipe(stream) {
  // Pipes may form a ring.
  for (let steps = 0; steps < 32; steps++) stream = EmitterPast.of(stream)?.source?.deref() ?? stream;
  return stream;
}

/** @param {any} stream */
function isUnread(stream) {
  const state = stream?._readableState;
  return Boolean(state) && !state.flowing && !state.readableListening && state.length > 0;
}

/** @param {any} child */
function childState(child) {
  const running = Boolean(child._handle);
  const unread = ['stdout', 'stderr'].find((name) => isUnread(child[name]));
  const full = unread && child[unread]._readableState.length >= child[unread]._readableState.highWaterMark;
  const fed = child.stdin?.bytesWritten > 0 && !child.stdin.writableEnded;
  const activity = running ? `is running${fed ? ', with its stdin still open' : ''}` : 'has exited';
  const detail = full ? `is blocked because nobody reads its ${unread}` : activity;
  return { kind: HolderKind.CHILD, live: running && !full, detail, peer: child.pid };
}

/**
 * @param {Host} host
 * @param {any} process
 * @returns {(object: any) => number[] | undefined} Gives the last fields of a `holders` row.
 */
function holderDescriber(host, process) {
  return (object) => {
    const state = holderState(object, process);
    if (!state) return undefined;
    const past = EmitterPast.of(object);
    // Node makes an HTTP message with none of the program's code on the stack.
    const madeAt = ('httpVersion' in object && past?.awaitsEndAt) || (past?.madeAt ?? timerPasts.get(object)?.setAt ?? 0);
    const subject = nameId(host, host.classOf(object));
    return [state.kind, Number(state.live), subject, host.intern(state.detail ?? ''), madeAt, Math.max(state.peer ?? 0, 0)];
  };
}
