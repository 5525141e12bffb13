// Evaluated in the process that is asked, after probes/node/js/objects.js. It leaves nothing there.

/** @typedef {any} Host */

const MAX_REQUESTS = 2000;

/** What a traced process remembers of an emitter, as far as the emitter's own fields show it. */
class EmitterPast {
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
    return {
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
    requestObjects: () => responses.flatMap((response) => [response.req, response]),
    /**
     * @param {any} holder
     * @returns {unknown[][]} Rows of `objects`, from `relation` on.
     */
    describe(holder) {
      objects.describe(holder, 0);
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
