// Each way to make a context with `node:vm`, as test runners do. Each has its own WebAssembly.
import vm from 'node:vm';
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "log" (func $log (param i32)))
  (func (export "run") (call $log (i32.const 7)))`;
const source = `(${exportsOf})(bytes, { host: { log } }).run()`;
const sandbox = (more) => ({ bytes, log: console.log, ...more });
const spy = { get: () => console.log('only the program may read its sandbox') };

vm.runInContext(source, vm.createContext(Object.defineProperty(sandbox(), 'Promise', spy)));
vm.runInNewContext(source, sandbox());
vm.runInNewContext(source, sandbox({ WebAssembly }));
new vm.Script(source).runInNewContext(sandbox());
vm.compileFunction(source, [], { parsingContext: vm.createContext(sandbox()) })();
show(() => vm.runInNewContext(source, sandbox(), { contextCodeGeneration: { wasm: false } }));
show(() => new vm.Script(source).runInContext({}));
