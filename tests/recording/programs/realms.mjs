// An import throws what another realm made, and what only looks like a Wasm exception.
import vm from 'node:vm';
import { exportsOf, wat } from './support.mjs';

const other = vm.runInNewContext('WebAssembly');
const tag = new WebAssembly.Tag({ parameters: ['i32'] });
let raise;
const { attempt } = exportsOf(
  wat`
    (import "host" "tag" (tag $tag (param i32)))
    (import "host" "raise" (func $raise))
    (func (export "attempt") (result i32)
      try (result i32) call $raise i32.const 0 catch $tag catch_all i32.const -1 end)`,
  { host: { tag, raise: () => raise() } },
);
const { trap } = new other.Instance(new other.Module(wat`(func (export "trap") unreachable)`)).exports;

const values = [
  new other.Exception(tag, [7]),
  Object.setPrototypeOf(new WebAssembly.Exception(tag, [8]), null),
  Object.create(WebAssembly.Exception.prototype),
  new other.RuntimeError('no trap'),
];
for (const value of values) {
  raise = () => {
    throw value;
  };
  console.log(attempt());
}
raise = trap;
try {
  attempt();
} catch (error) {
  console.log(error.message);
}
