const MAX_COUNTED_SOURCE = 16 << 20;
// Whole options only: `node --test` spells out the defaults of others, such as --inspect-port.
const USES_THE_COUNTERS = /--(inspect(-brk|-wait)?|experimental-test-coverage|(cpu-|heap-)?prof|(experimental-)?permission)(?![\w-])/;

/**
 * V8's counts of the blocks that ran. A function that is compiled while they are on stays slower
 * for good, so unless they are asked for they serve only a short run of the user's own script.
 */
class Counts {
  /** @type {any} */
  #session = null;
  /** @type {Set<number>} The ports that this thread has connected to. */
  #dialled = new Set();
  #wanted;

  /**
   * @param {Host} host
   * @param {Record<string, any>} node
   * @param {string} wanted "always", "never" or empty.
   * @param {boolean} recordsWasm
   */
  constructor(host, node, wanted, recordsWasm) {
    this.host = host;
    this.node = node;
    this.#wanted = wanted;
    const { env, execArgv, argv } = node.process;
    if (wanted === 'never' || !node.inspector) return;
    // V8 has one set of counters, and a cache of its code would keep them after this run.
    const options = `${execArgv.join(' ')} ${env.NODE_OPTIONS}`;
    if (env.NODE_V8_COVERAGE || env.NODE_COMPILE_CACHE || USES_THE_COUNTERS.test(options)) {
      host.counting(Counting.IN_USE);
    } else if (wanted !== 'always' && (recordsWasm || String(node.entry || argv[1]).includes('node_modules/'))) {
      host.counting(Counting.COSTLY);
    } else {
      this.#start();
    }
  }

  #start() {
    const { Session } = this.node.inspector;
    const session = new Session();
    const { post } = Session.prototype;
    session.post = post;
    try {
      session.connect();
    } catch {
      return; // The process of `node --test` that only starts the others has no inspector.
    }
    session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
    this.#session = session;
    this.host.counting(Counting.ON, this.#wanted !== 'always');

    /** @type {Trap} */
    const giveWay = (target, self, args) => {
      if (target !== post || String(args[0]).startsWith('Profiler.')) this.stop(Counting.IN_USE);
      return Reflect.apply(target, self, args);
    };
    intercept(Session.prototype, 'post', giveWay);
    intercept(this.node.inspector, 'open', giveWay);
    intercept(this.node.module, 'enableCompileCache', giveWay);
    if (this.#wanted === 'always') return;
    intercept(this.node.net.Socket.prototype, 'connect', (target, self, args) => {
      const first = Array.isArray(args[0]) ? args[0][0] : args[0];
      if (this.#session) this.#dialled.add(Number(first?.port ?? first));
      return Reflect.apply(target, self, args);
    });
  }

  /** @param {number} reason */
  stop(reason) {
    if (!this.#session) return;
    this.#session.disconnect();
    this.#session = null;
    this.host.counting(reason);
  }

  /**
   * A server for others lives long, and is about to compile the code that it will run most.
   * @param {any} server
   */
  onConnection(server) {
    if (!this.#session || this.#wanted === 'always' || !(server instanceof this.node.net.Server)) return;
    if (!this.#dialled.has(Number(server.address()?.port))) this.stop(Counting.COSTLY);
  }

  /** Records the counts since the last call. */
  take() {
    /** @type {any[]} */
    let scripts = [];
    this.#session?.post('Profiler.takePreciseCoverage', (/** @type {any} */ _, /** @type {any} */ answer) => (scripts = answer?.result ?? []));
    let room = MAX_COUNTED_SOURCE;
    for (const { scriptId, url, functions } of scripts) {
      if (!url || url.startsWith('node:') || url.startsWith('borescope:')) continue;
      const ranges = functions.flatMap((/** @type {any} */ each) => each.ranges);
      const length = ranges[0].endOffset;
      const script = this.host.findScript(Number(scriptId)) || ((room -= length) > 0 && this.#addScript(Number(scriptId), url, length));
      if (script) this.host.counts(script, ranges.map((/** @type {any} */ range) => `${range.startOffset} ${range.endOffset} ${range.count}`).join(' '));
    }
  }

  /**
   * Only a debugger is given a script's text, and one that leaves takes the counts with it.
   * @param {number} id
   * @param {string} url
   * @param {number} length
   */
  #addScript(id, url, length) {
    try {
      const source = this.node.fs.readFileSync(url.startsWith('file:') ? this.node.url.fileURLToPath(url) : url, 'utf8');
      // Otherwise a loader has compiled the file into something else.
      if (source.length !== length) return 0;
      return this.host.addScript(id, url, source, /\/\/# sourceMappingURL=(\S+)\s*$/.exec(source)?.[1] ?? '');
    } catch {
      return 0;
    }
  }
}
