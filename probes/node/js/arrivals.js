/** When a request came, where only an inspector can see it. core/inspector/agent.cpp reads it. */
class Arrival extends Existing {
  #borescopeArrival = 0;

  /**
   * @param {object} response
   * @param {number} time
   */
  static note(response, time) {
    if (!(#borescopeArrival in response)) new Arrival(response).#borescopeArrival = time;
  }
}

/**
 * A heap has no past. With promises not followed, this alone gives a request its age.
 * @param {Host} host
 * @param {any} channels `node:diagnostics_channel`
 */
function watchArrivals(host, channels) {
  channels.subscribe('http.server.request.start', (/** @type {any} */ message) => Arrival.note(message.response, host.now()));
}
