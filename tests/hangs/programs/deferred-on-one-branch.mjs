function defer() {
  const deferred = {};
  deferred.promise = new Promise((resolve) => (deferred.resolve = resolve));
  return deferred;
}
const ready = defer();
function onMessage(message) {
  switch (message.type) { // CULPRIT
    case 'ready':
      ready.resolve();
      break;
    default:
      break;
  }
}
setTimeout(onMessage, 2, { type: 'READY' });
await ready.promise; // STUCK
