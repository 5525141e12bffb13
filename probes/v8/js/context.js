/**
 * @typedef {object} ContextHost
 * @property {(label: string, mode: number, source: unknown) => void} beginWasm
 * @property {(result: unknown, threw: boolean) => void} endWasm
 * @property {(promise: unknown) => void} markWaitAsync
 * @property {(builtin: number) => void} expectBuiltin It makes the next promise.
 * @property {(promise: unknown, resolve: unknown) => void} keepCanary
 */

/**
 * @param {ContextHost} host
 * @param {any} realm The program's built-in objects.
 * @param {boolean} learnsBuiltins
 */
function installContextHooks(host, realm, learnsBuiltins) {
  if (learnsBuiltins) showBuiltins(host);
  ProgramProxy = realm.Proxy;
  const { SYNC, ASYNC, STREAMING } = WasmMode;
  const wasm = realm.WebAssembly;

  /**
   * @param {string} label
   * @param {number} mode
   * @param {unknown} source
   * @param {() => any} call
   */
  function asJob(label, mode, source, call) {
    host.beginWasm(label, mode, source);
    let threw = true;
    let result;
    try {
      result = call();
      threw = false;
      return result;
    } finally {
      // To catch the error and throw it again would move where Node says it came from.
      host.endWasm(result, threw);
    }
  }

  const modes = { compile: ASYNC, instantiate: ASYNC, compileStreaming: STREAMING, instantiateStreaming: STREAMING };
  for (const [name, mode] of Object.entries(modes)) {
    intercept(wasm, name, (target, self, args) =>
      asJob(`WebAssembly.${name}`, mode, args[0], () => Reflect.apply(target, self, args)),
    );
  }

  for (const name of wasm ? ['Module', 'Instance'] : []) {
    const original = wasm[name];
    /** @type {Function} */
    const watched = new ProgramProxy(original, {
      construct: (target, args, newTarget) =>
        asJob(`new WebAssembly.${name}`, SYNC, args[0], () =>
          Reflect.construct(target, args, newTarget === watched ? target : newTarget),
        ),
    });
    Reflect.defineProperty(wasm, name, { value: watched });
    Reflect.defineProperty(original.prototype, 'constructor', { value: watched });
  }

  intercept(realm.Atomics, 'waitAsync', (target, self, args) => {
    const result = Reflect.apply(target, self, args);
    host.markWaitAsync(result.value);
    return result;
  });
}
