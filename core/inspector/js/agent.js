// Evaluated in the process that is asked, after probes/node/js/objects.js. It leaves nothing there.

/** @typedef {any} Host */

const MAX_REQUESTS = 2000;

/** What a traced process remembers of an emitter, as far as the emitter's own fields show it. */
class EmitterPast {
  /** What the snapshot has shown: the awaited event, and a pipeline from its end backwards. */
  static event = '';
  /** @type {any[]} */
  static pipeline = [];

  /**
   * @param {any} emitter
   * @returns {Record<string, any> & {waiters?: {ticket: number, name: unknown}[]} | undefined}
   */
  static of(emitter) {
    if (!emitter?._events) return undefined;
    const [reading, writing] = [emitter._readableState, emitter._writableState];
    const happened = {
      error: reading?.errorEmitted || writing?.errorEmitted,
      end: reading?.endEmitted,
      close: reading?.closeEmitted || writing?.closeEmitted || (!reading && !writing && emitter.closed === true),
    };
    const sink = reading?.pipes?.[0];
    const position = EmitterPast.pipeline.indexOf(emitter);
    const source = position < 0 ? undefined : EmitterPast.pipeline[position + 1];
    // Streams that are not Node's own leave other signs.
    const isPipedInto = emitter._events.unpipe ?? writing?.pipeline ?? (EmitterPast.event === 'drain' ? undefined : emitter._events.drain);
    return {
      waiters: position === 0 && EmitterPast.event ? [{ ticket: 0, name: EmitterPast.event }] : [],
      // A source that was not looked up is taken to be at work.
      source: isPipedInto && { stream: { deref: () => source }, state: ObjectState.OPEN, live: true },
      emitted: Object.entries(happened).filter(([, did]) => did).map(([event]) => event),
      sink: sink && { stream: { deref: () => sink } },
    };
  }
}

// A heap has no past of a timer or a signal.
/** @type {{of: (timer: unknown) => any}} */
const TimerPast = { of: () => undefined };
const signalPasts = new Map();

/**
 * Names travel as text, and are interned on the other side.
 * @param {Host} _host
 * @param {unknown} name
 * @returns {any}
 */
function nameId(_host, name) {
  return typeof name === 'string' ? name : '';
}

/** @param {any} realm The global object. */
function makeAgent(realm) {
  const { process } = realm;
  const isNode = !realm.Deno && typeof process?._getActiveHandles === 'function';
  /** @type {unknown[][]} */
  const rows = [];
  /** @type {any} */
  const host = {
    intern: String,
    classOf: (/** @type {any} */ object) => String(object.constructor?.name ?? ''),
    ticketOf: () => 0,
    stackOf: () => 0,
    object: (/** @type {unknown[]} */ ...fields) => rows.push(fields.slice(1)),
  };
  const objects = new Objects(host, { process, fs: process?.getBuiltinModule?.('fs') });
  /** @type {any[]} */
  const responses = (isNode ? process._getActiveHandles() : [])
    .map((/** @type {any} */ socket) => socket._httpMessage)
    .filter((/** @type {any} */ response) => response?.writeHead && response.req && !response.headersSent)
    .slice(0, MAX_REQUESTS);

  return {
    identify: () => ({
      isNode,
      pid: isNode ? process.pid : (realm.Deno?.pid ?? 0),
      folder: isNode ? folderOf(process) : '',
      requests: responses.map(({ req }) => [String(req.method), String(req.originalUrl ?? req.url).split('?')[0]]),
    }),
    requestObjects: () => responses.flatMap((response) => [response.req, response, response.socket]),
    /**
     * @param {string} event
     * @param {any[]} pipeline The holder, and the streams that feed it.
     * @returns {unknown[][]} Rows of `objects`, from `relation` on.
     */
    describe(event, ...pipeline) {
      Object.assign(EmitterPast, { event, pipeline });
      objects.describe(pipeline[0], 0);
      return rows.splice(0);
    },
    /** @param {any} socket */
    describeConnection(socket) {
      objects.describeConnection(socket, 0);
      return rows.splice(0);
    },
  };
}

/** @param {any} process */
function folderOf(process) {
  try {
    return process.cwd();
  } catch {
    return ''; // It has been deleted.
  }
}
