// Dies inside an import, exits there, or never returns from Wasm.
import { exportsOf, wat } from './support.mjs';

const bytes = wat`
  (import "host" "leave" (func $leave))
  (memory (export "memory") 1)
  (func (export "warm") (result i32) (i32.const 1))
  (func $spin (export "spin") (param $goal i32)
    (call $leave)
    (loop (br_if 0 (i32.ne (i32.load (i32.const 16)) (local.get $goal)))))`;
const ways = { kill: () => process.kill(process.pid, 'SIGKILL'), exit: () => process.exit(3) };
const wasm = exportsOf(bytes, { host: { leave: ways[process.argv[2]] ?? (() => {}) } });
wasm.warm();
new Int32Array(wasm.memory.buffer)[4] = 1234;
wasm.spin(1);
