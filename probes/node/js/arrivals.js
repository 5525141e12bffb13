const REQUESTS_OF_A_SERVICE = 1000;

/** When a request came, where only an inspector can see it. core/inspector/agent.cpp reads it. */
class Arrival extends Existing {
  #borescopeArrival = 0;

  /**
   * @param {object} holder
   * @param {number} time
   */
  static note(holder, time) {
    if (!(#borescopeArrival in holder)) new Arrival(holder);
    /** @type {Arrival} */ (holder).#borescopeArrival = time;
  }
}

/**
 * A heap has no past. With promises not followed, this alone gives a request its age.
 * @param {Host} host
 * @param {any} channels `node:diagnostics_channel`
 */
function watchArrivals(host, channels) {
  let requests = 0;
  channels.subscribe('http.server.request.start', (/** @type {any} */ { socket, response }) => {
    // A new field for each response is dear, and only one that waits behind another needs it.
    Arrival.note(socket._httpMessage ? response : socket, host.now());
    if (++requests === REQUESTS_OF_A_SERVICE) host.stepBack();
  });
}
