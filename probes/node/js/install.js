/**
 * @param {Host} host
 * @param {any} realm The program's global object.
 * @param {Record<string, any>} node The modules that register.cjs passes.
 * @param {boolean} tracksPromises
 * @param {boolean} recordsWasm
 */
function installNodeHooks(host, realm, node, tracksPromises, recordsWasm) {
  ProgramProxy = realm.Proxy;
  watchProcess(host, realm, node.process);
  followWorkers(node.threads, node.register);
  watchContexts(host, node.vm, tracksPromises, recordsWasm);
  if (!tracksPromises) return undefined;
  watchEmitters(host, node.events);
  watchAborts(host, realm);
  watchTimers(host, realm, node.timers);
  watchTicks(host, realm, node.process);
  watchBlockingCalls(host, node.childProcess);
  watchNodeTests(host, node.asyncHooks.AsyncResource);
  return holderDescriber(host, node.process);
}
