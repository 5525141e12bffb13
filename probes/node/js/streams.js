// What a stream is doing, from the fields that Node's streams and their look-alikes share.

/** @param {any} stream */
function hasSource(stream) {
  return Boolean(stream._handle ?? stream.socket?._handle ?? stream.input?._handle ?? stream.fd);
}

/** @param {any} stream */
function isUnread(stream) {
  const state = stream?._readableState;
  return Boolean(state) && !state.flowing && !state.readableListening && state.length > 0;
}

/** @param {any} stream */
function isFull(stream) {
  return isUnread(stream) && stream._readableState.length >= stream._readableState.highWaterMark;
}

/**
 * @param {unknown[]} emitted
 * @returns {Condition | undefined} Nothing, for an emitter that has more to say.
 */
function endOf(emitted) {
  if (emitted.includes('error') && emitted.includes('close')) return { state: ObjectState.FAILED, name: 'error' };
  const name = ['end', 'exit', 'aborted', 'close'].find((event) => emitted.includes(event));
  return name ? { state: ObjectState.CLOSED, name } : undefined;
}

/**
 * @param {any} stream
 * @returns {Condition}
 */
function readerCondition(stream) {
  const { pipes, flowing, length } = stream._readableState;
  if (pipes && pipes.length !== 0) return { state: ObjectState.AWAITS_DOWNSTREAM };
  return { state: flowing === false && EmitterPast.of(stream)?.stoppedAt ? ObjectState.PAUSED : ObjectState.UNREAD, amount: length };
}

/**
 * @param {any} stream
 * @returns {Condition}
 */
function streamCondition(stream) {
  const past = EmitterPast.of(stream);
  const [reading, writing] = [stream._readableState, stream._writableState];
  const live = hasSource(stream);
  const end = endOf(past?.emitted ?? []);
  if (end) return end;
  if (isFull(stream)) return readerCondition(stream);
  if (!live && (writing?.writing || (writing?.ending && writing.finalCalled && !writing.finished))) {
    const methods = stream._transform ? ['_transform', '_flush'] : ['_write', '_final'];
    return { state: ObjectState.OWES_CALLBACK, name: methods[writing.writing ? 0 : 1] };
  }
  if (isUnread(stream)) return readerCondition(stream);
  if (writing?.ending === false && !stream.connect && !writing.length) {
    return { state: past?.source ? ObjectState.AWAITS_UPSTREAM : ObjectState.UNENDED };
  }
  const isIgnored = reading && !reading.readableListening && (reading.flowing === false || (reading.flowing === null && !stream._handle));
  if (isIgnored) return readerCondition(stream);
  if (reading?.reading && !writing && !live) return { state: ObjectState.OWES_DATA };
  return { state: ObjectState.OPEN, live };
}

/**
 * @param {any} object
 * @param {string} description
 */
function bySymbol(object, description) {
  const key = Object.getOwnPropertySymbols(object ?? {}).find((symbol) => symbol.description === description);
  return key && object[key];
}

/**
 * @param {Host} host
 * @param {any} part A web stream, or its reader, writer or controller.
 * @returns {Sighting | undefined}
 */
function webStreamSighting(host, part) {
  const own = bySymbol(part, 'kState');
  const stream = own?.stream ?? own?.writable ?? part;
  const state = bySymbol(stream, 'kState');
  if (!state?.controller) return undefined;
  // Its constructor makes a promise that lasts as long as it does.
  const closed = bySymbol(stream, 'nodejs.webstream.isClosedPromise') ?? state.closedPromise;
  const madeAt = host.stackOf(host.ticketOf(closed?.promise) ?? 0) ?? 0;
  const seen = { kind: ObjectKind.WEB_STREAM, subject: host.classOf(stream), madeAt };
  if (state.state === 'errored') return { ...seen, state: ObjectState.FAILED, name: 'error' };
  if (state.state === 'readable') return { ...seen, state: bySymbol(state.reader, 'kState')?.readRequests?.length ? ObjectState.OWES_DATA : ObjectState.UNREAD };
  if (state.inFlightWriteRequest?.promise) return { ...seen, state: ObjectState.AWAITS_DOWNSTREAM };
  return { ...seen, state: state.state === 'writable' ? ObjectState.UNENDED : ObjectState.OPEN };
}
