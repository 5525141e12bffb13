/**
 * Records console output, errors that nothing caught, and how the thread ends.
 * @param {Host} host
 * @param {any} realm
 * @param {any} process
 */
function watchProcess(host, realm, process) {
  /** @type {number} */
  let ending = IsolateEnding.IDLE;
  relyOn(host, 'process', process, '_exiting', '_getActiveHandles', '_getActiveRequests');

  intercept(process, 'exit', (target, self, args) => {
    // A listener for 'exit' that calls this never returns.
    if (process._exiting) host.finish(ending, Number(args[0] ?? process.exitCode));
    if (ending === IsolateEnding.IDLE) ending = IsolateEnding.EXIT;
    return Reflect.apply(target, self, args);
  });

  const prototype = Reflect.getPrototypeOf(process) ?? {};
  const emitters = /** @type {any} */ (Reflect.getPrototypeOf(prototype));
  Reflect.defineProperty(prototype, 'emit', { value: emitters.emit, writable: true, configurable: true });
  intercept(prototype, 'emit', (_, self, args) => {
    const { 0: name, 1: value } = args;
    if (name === 'unhandledRejection') host.error(true, value);
    if (name === 'uncaughtExceptionMonitor' && args[2] !== 'unhandledRejection') host.error(false, value);
    const handled = Reflect.apply(emitters.emit, self, args);
    if (name === 'uncaughtException' && !handled) ending = IsolateEnding.ERROR;
    if (name === 'exit' && process._exiting) host.finish(ending, Number(process.exitCode ?? value));
    return handled;
  });

  // Formatting the arguments again would run their getters twice, so take the finished line.
  const write = Object.getOwnPropertySymbols(realm.console).find((key) => key.description === 'kWriteToConsole');
  relyOn(host, 'console', realm.console, write ?? 'kWriteToConsole');
  intercept(realm.console, write ?? '', (target, self, args) => {
    host.console(args[0]?.description === 'kUseStderr', args[1]);
    return Reflect.apply(target, self, args);
  });
}

/**
 * @param {Host} host
 * @param {any} vm
 * @param {boolean} tracksPromises
 * @param {boolean} recordsWasm
 */
function watchContexts(host, vm, tracksPromises, recordsWasm) {
  const { isContext, Script } = vm;
  const { runInContext } = Script.prototype;
  const observed = new WeakSet();
  /** @param {object} context */
  function observe(context) {
    if (observed.has(context)) return;
    observed.add(context);
    host.observe(Reflect.apply(runInContext, new Script('[]'), [context]));
  }
  if (recordsWasm) {
    // `runInNewContext` comes here with a context that it made out of our sight.
    intercept(Script.prototype, 'runInContext', (target, self, args) => {
      if (typeof args[0] === 'object' && args[0] !== null && isContext(args[0])) observe(args[0]);
      return Reflect.apply(target, self, args);
    });
  }
  intercept(vm, 'createContext', (target, self, args) => {
    const context = Reflect.apply(target, self, args);
    if (recordsWasm) observe(context);
    if (tracksPromises) noteOwnQueue(host, args[1]);
    return context;
  });
  intercept(Script.prototype, 'runInNewContext', (target, self, args) => {
    if (tracksPromises) noteOwnQueue(host, args[1]);
    return Reflect.apply(target, self, args);
  });
}

/**
 * @param {Host} host
 * @param {any} options Those of a new context.
 */
function noteOwnQueue(host, options) {
  if (options?.microtaskMode !== 'afterEvaluate') return;
  host.note(0, NoteKind.OWN_MICROTASK_QUEUE, 0, 0, 0, 1);
  // Under a promise hook, V8 before 14 takes a shortcut to `then` that queues the job in the wrong
  // context. It gives up the shortcut once any promise has a `then` of its own.
  Object.assign(Promise.resolve(), { then: undefined });
}

/**
 * A thread that waits for a child answers no interrupt, so its stack is noted beforehand.
 * @param {Host} host
 * @param {any} childProcess
 */
function watchBlockingCalls(host, childProcess) {
  for (const name of ['execSync', 'execFileSync', 'spawnSync']) {
    intercept(childProcess, name, (target, self, args) => {
      const stack = host.stack();
      host.note(0, NoteKind.BLOCKS, 0, nameId(host, name), stack, 1);
      try {
        return Reflect.apply(target, self, args);
      } finally {
        host.note(0, NoteKind.BLOCKS, 0, nameId(host, name), stack, 1);
      }
    });
  }
}

/**
 * Reports an addon that imports V8's functions for making an isolate, as isolated-vm does.
 * @param {Host} host
 * @param {any} process
 * @param {any} fs
 */
function watchAddons(host, process, fs) {
  const { openSync, readSync, closeSync } = fs;
  intercept(process, 'dlopen', (target, self, args) => {
    const result = Reflect.apply(target, self, args);
    try {
      if (/\/borescope\/probe-v8-[\d.]+\.so$/.test(args[1])) return result;
      // A linker puts the names of imports near the start.
      const start = new Uint8Array(1 << 20);
      const file = openSync(args[1], 'r');
      readSync(file, start);
      closeSync(file);
      if (bytesInclude(start, '_ZN2v87Isolate3NewE') || bytesInclude(start, '_ZN2v87Isolate10InitializeE')) {
        host.gap(Gap.GUEST_ISOLATE, `The addon ${args[1].slice(args[1].lastIndexOf('/') + 1)}`);
      }
    } catch {
      // It was loaded by a name that is no path.
    }
    return result;
  });
}

/**
 * @param {Uint8Array} bytes
 * @param {string} text
 */
function bytesInclude(bytes, text) {
  const wanted = Array.from(text, (letter) => letter.charCodeAt(0));
  for (let at = bytes.indexOf(wanted[0]); at >= 0; at = bytes.indexOf(wanted[0], at + 1)) {
    if (bytes[at + 1] === wanted[1] && wanted.every((byte, offset) => bytes[at + offset] === byte)) return true;
  }
  return false;
}
