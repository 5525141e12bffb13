/**
 * An inbound request is a root from its arrival until its response begins.
 * @param {Host} host
 */
function watchRequests(host) {
  /** @type {WeakSet<object>} */
  const watchedClasses = new WeakSet();

  /** @type {Trap} */
  function answers(target, response, args) {
    const past = EmitterPast.of(response);
    if (past?.scope) {
      host.endRoot(past.scope);
      past.scope = 0;
    }
    return Reflect.apply(target, response, args);
  }

  /** @param {any} response */
  function watchClass(response) {
    let prototype = Reflect.getPrototypeOf(response);
    for (; prototype && !watchedClasses.has(prototype); prototype = Reflect.getPrototypeOf(prototype)) {
      watchedClasses.add(prototype);
      if (Object.hasOwn(prototype, 'setHeader') || Object.hasOwn(prototype, 'writeContinue')) {
        intercept(prototype, 'writeHead', answers);
        intercept(prototype, 'end', answers);
      }
    }
  }

  return {
    /**
     * @param {any} request
     * @param {any} response
     * @returns {number} Its scope, or zero if this 'request' event is something else.
     */
    begin(request, response) {
      const [asked, answer] = [EmitterPast.of(request), EmitterPast.of(response)];
      if (!asked || !answer || response.req !== request || typeof request.url !== 'string') return 0;
      if (asked.scope) return asked.scope;
      watchClass(response);
      const query = request.url.indexOf('?');
      const path = query < 0 ? request.url : request.url.slice(0, query);
      return (asked.scope = answer.scope = host.beginRoot(ScopeKind.REQUEST, nameId(host, request.method), path));
    },

    /**
     * @param {any} emitter
     * @param {number} scope
     */
    closed(emitter, scope) {
      if ('req' in emitter && 'writeHead' in emitter) host.abandonRoot(scope);
    },
  };
}
