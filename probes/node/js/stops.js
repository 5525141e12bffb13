/**
 * Remembers where a stream, a child or a worker was last told to stop.
 * @param {Host} host
 * @param {Record<string, any>} node
 */
function watchStops(host, node) {
  /** @type {Trap} */
  function stop(target, self, args) {
    const past = EmitterPast.of(self);
    if (past && !self.destroyed) past.stoppedAt = host.stack();
    return Reflect.apply(target, self, args);
  }

  const { Readable, Writable, Duplex } = node.stream;
  for (const { prototype } of [Readable, Writable, Duplex]) intercept(prototype, 'destroy', stop);
  intercept(node.childProcess.ChildProcess.prototype, 'kill', stop);
  intercept(node.threads.Worker.prototype, 'terminate', stop);
}
