const controller = new AbortController();

function untilAborted(signal) {
  return new Promise((resolve) => signal.addEventListener('abort', resolve));
}
controller.abort(); // CULPRIT
await untilAborted(controller.signal); // STUCK
