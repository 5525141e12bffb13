/**
 * An inbound request is a root from its arrival until its response ends, or until something is
 * written to a socket that it took over.
 * @param {Host} host
 * @param {any} net
 */
function watchRequests(host, net) {
  /** @type {WeakSet<object>} */
  const watchedClasses = new WeakSet();
  const takenOver = new WeakList();
  let watchesSockets = false;

  /** @param {unknown} emitter */
  function endRootOf(emitter) {
    const past = EmitterPast.of(emitter);
    if (!past?.scope) return;
    host.endRoot(past.scope);
    past.scope = 0;
  }

  /** @type {Trap} */
  function ends(target, self, args) {
    endRootOf(self);
    return Reflect.apply(target, self, args);
  }

  /** @type {Trap} */
  function feeds(target, response, args) {
    const result = Reflect.apply(target, response, args);
    const past = EmitterPast.of(response);
    if (!past?.scope) return result;
    past.begunAs ||= /text\/event-stream/i.test(response._header ?? response.getHeader('content-type')) ? ScopeKind.EVENT_STREAM : ScopeKind.RESPONSE;
    host.feedRoot(past.scope, past.begunAs);
    return result;
  }

  /** @param {any} response */
  function watchClass(response) {
    let prototype = Reflect.getPrototypeOf(response);
    for (; prototype && !watchedClasses.has(prototype); prototype = Reflect.getPrototypeOf(prototype)) {
      watchedClasses.add(prototype);
      if (!Object.hasOwn(prototype, 'setHeader')) continue;
      intercept(prototype, 'end', ends);
      intercept(prototype, 'write', feeds);
      intercept(prototype, 'flushHeaders', feeds);
      // Only in HTTP/2 does this send anything.
      if (Object.hasOwn(prototype, 'createPushResponse')) intercept(prototype, 'writeHead', feeds);
    }
  }

  /** @param {any} socket */
  function watchSocket(socket) {
    takenOver.add(socket);
    if (watchesSockets) return;
    watchesSockets = true;
    relyOn(host, 'Socket', net.Socket.prototype, '_writeGeneric');
    intercept(net.Socket.prototype, '_writeGeneric', ends);
  }

  return {
    /**
     * @param {unknown} event
     * @param {any} request
     * @param {any} response
     * @returns {number} Its scope, or zero if the event is something else.
     */
    begin(event, request, response) {
      const hasResponse = event === 'request' || event === 'checkContinue' || event === 'checkExpectation';
      if (!hasResponse && event !== 'upgrade' && event !== 'connect') return 0;
      const asked = EmitterPast.of(request);
      if (!asked || typeof request.url !== 'string' || typeof request.method !== 'string') return 0;
      const answer = EmitterPast.of(hasResponse ? response : request.socket);
      if (!answer || (hasResponse ? response.req !== request : request.upgrade !== true || !request.socket._writeGeneric)) return 0;
      if (asked.scope) return asked.scope;
      if (hasResponse) watchClass(response);
      else watchSocket(request.socket);
      const query = request.url.indexOf('?');
      const path = query < 0 ? request.url : request.url.slice(0, query);
      return (asked.scope = answer.scope = host.beginRoot(ScopeKind.REQUEST, nameId(host, request.method), path));
    },

    /**
     * @param {any} emitter
     * @param {number} scope
     */
    closed(emitter, scope) {
      if (EmitterPast.of(emitter)?.begunAs === ScopeKind.EVENT_STREAM) endRootOf(emitter);
      else if (('req' in emitter && 'writeHead' in emitter) || '_writeGeneric' in emitter) host.abandonRoot(scope);
    },

    /** A socket that was sent to another process is answered there, and emits nothing here. */
    forgetHandedOver() {
      for (const socket of takenOver.list()) {
        if (!socket._handle && !socket.destroyed) endRootOf(socket);
      }
    },
  };
}
