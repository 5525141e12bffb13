// Modules that Node's loader compiles and instantiates.
import { wat } from './support.mjs';

process.removeAllListeners('warning');
const bytes = wat`
  (import "node:console" "log" (func $log (param i32)))
  (func (export "run") (param i32) (call $log (local.get 0)))`;
const { run } = await import(`data:application/wasm;base64,${bytes.toString('base64')}`);
run(1);
run(2);
