// The global of a vm context is an emitter, so the hooks read it through Node's interceptors.
const vm = require('node:vm');

vm.runInContext(
  `const Emitter = require('node:events');
  Object.assign(globalThis, Emitter.prototype);
  Emitter.call(globalThis);
  globalThis.on('ready', () => console.log('done'));
  new Promise((resolve) => setTimeout(resolve, 5)).then(() => globalThis.emit('ready'));`,
  vm.createContext({ require, console, setTimeout }),
);
