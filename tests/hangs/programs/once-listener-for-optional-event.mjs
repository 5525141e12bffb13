import { EventEmitter, once } from 'node:events';
const config = new EventEmitter();
(async () => {
  await once(config, 'change');
  console.error('configuration changed');
})();
console.log('done');
