/**
 * A worker that is given its own `env` or `execArgv` inherits none of its parent's options, so the
 * one that loads register.cjs is added again. That script takes it out before the program looks.
 * @param {Host} host
 * @param {any} threads
 * @param {string} register The path of register.cjs.
 * @param {any} process
 */
function followWorkers(host, threads, register, process) {
  const { Worker } = threads;
  const quoted = `--require "${register.replace(/["\\]/g, '\\$&')}"`;

  /**
   * @param {unknown} file
   * @param {any} options
   */
  function withProbe(file, options) {
    const { env, execArgv } = options;
    const variables = typeof env === 'object' && env !== null ? { ...env } : undefined;
    const flags = Array.isArray(execArgv) ? execArgv : undefined;
    const given = { __proto__: options, env: variables ?? env, execArgv };
    const words = `${flags?.filter((flag) => typeof flag === 'string').join(' ')} ${variables?.NODE_OPTIONS}`;
    if (/--(experimental-)?permission|--no-addons/.test(words)) {
      const name = typeof file === 'string' ? file : /** @type {any} */ (file)?.href;
      host.gap(Gap.WORKER_OPTIONS, typeof name === 'string' ? name.slice(0, 200) : '');
      return given;
    }
    if (variables) {
      variables.NODE_OPTIONS = 'NODE_OPTIONS' in variables ? `${quoted} ${variables.NODE_OPTIONS}` : quoted;
    } else if (flags) {
      given.execArgv = [`--require=${register}`, ...flags];
    }
    return given;
  }

  /** @type {any} */
  const standIn = new ProgramProxy(Worker, {
    construct(target, args, newTarget) {
      if (typeof args[1] === 'object' && args[1] !== null) args[1] = withProbe(args[0], args[1]);
      // Node refuses options such as --title for a worker, unless they are just those of its parent.
      const own = process.env.NODE_OPTIONS;
      const isCopy = own !== undefined && args[1]?.env?.NODE_OPTIONS === `${quoted} ${own}`;
      if (isCopy) process.env.NODE_OPTIONS = `${quoted} ${own}`;
      try {
        return Reflect.construct(target, args, newTarget === standIn ? target : newTarget);
      } finally {
        if (isCopy) process.env.NODE_OPTIONS = own;
      }
    },
  });
  threads.Worker = standIn;
  Reflect.defineProperty(Worker.prototype, 'constructor', { value: standIn });
}
