/**
 * Makes one promise with each built-in function that the probe must recognise. None of them ever
 * settles, so no microtask is queued, and the program's hooks do not reach this realm.
 * @param {ContextHost} host
 */
function showBuiltins(host) {
  let settle;
  const never = new Promise((resolve) => (settle = resolve));
  host.keepCanary(never, settle);
  const nothing = () => {};
  const generator = (async function* () {
    yield await never;
  })();
  /** @type {[number, () => unknown][]} */
  const calls = [
    [Builtin.OTHER, () => never.then(nothing)],
    [Builtin.OTHER, () => Promise.all([never])],
    [Builtin.RACE, () => Promise.race([never])],
    [Builtin.ANY, () => Promise.any([never])],
    [Builtin.CATCH, () => never.catch(nothing)],
    [Builtin.FINALLY, () => never.finally(nothing)],
    [Builtin.GENERATOR_NEXT, () => generator.next()],
    [Builtin.GENERATOR_RETURN, () => generator.return()],
  ];
  for (const [builtin, call] of calls) {
    host.expectBuiltin(builtin);
    call();
  }
}
