// Clean-up code removes a listener that is not its own.
import { EventEmitter, once } from 'node:events';

const bus = new EventEmitter();
setTimeout(() => {
  bus.removeAllListeners(); // CULPRIT
  bus.emit('ready');
}, 5);
await once(bus, 'ready'); // STUCK
