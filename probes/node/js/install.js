/**
 * What NodeHost calls.
 * @typedef {object} Agent
 * @property {(holder: any, ticket: number) => boolean} describe
 * @property {(socket: any, ticket: number) => void} describeConnection
 * @property {() => void} addToPicture
 * @property {() => void} stopCounting
 */

/**
 * @param {Host} host
 * @param {any} realm The program's global object.
 * @param {Record<string, any>} node The modules that register.cjs passes.
 * @param {boolean} tracksPromises
 * @param {boolean} recordsWasm
 * @param {string} wantedCounts
 * @returns {Agent | undefined}
 */
function installNodeHooks(host, realm, node, tracksPromises, recordsWasm, wantedCounts) {
  ProgramProxy = realm.Proxy;
  watchProcess(host, realm, node.process);
  followWorkers(host, node.threads, node.register, node.process);
  watchContexts(host, node.vm, tracksPromises, recordsWasm);
  if (!tracksPromises) return void watchArrivals(host, node.channels);
  const counts = new Counts(host, node, wantedCounts, recordsWasm);
  const objects = new Objects(host, node);
  const requests = watchRequests(host, node.net);
  watchEmitters(host, node.events, node.process, requests, (server) => counts.onConnection(server));
  watchStops(host, node);
  watchAborts(host, realm);
  watchTimers(host, realm, node.timers);
  watchTicks(host, realm, node.process);
  watchAddons(host, node.process, node.fs);
  watchBlockingCalls(host, node.childProcess);
  watchNodeTests(host, node.asyncHooks.AsyncResource);
  return {
    describe: (holder, ticket) => objects.describe(holder, ticket),
    describeConnection: (socket, ticket) => objects.describeConnection(socket, ticket),
    addToPicture() {
      counts.take();
      requests.forgetHandedOver();
      objects.listConnections();
      listHandles(host, node.process);
    },
    stopCounting: () => counts.stop(Counting.COSTLY),
  };
}
