// Each way to compile and instantiate, with all that a program can see of it.
import { show, wat } from './support.mjs';

const code = wat`
  (import "host" "started" (func $started))
  (import "host" "memory" (memory 1))
  (import "other" "base" (global i32))
  (data (global.get 0) "x")
  (start $start)
  (func $start (call $started))
  (func (export "read") (result i32) (i32.load8_u (global.get 0)))`;
const bytes = Buffer.concat([code, Buffer.from('\0\x07\x04noteab')]);
const module = new WebAssembly.Module(bytes);
const newMemory = () => new WebAssembly.Memory({ initial: 1 });

function ticks(label) {
  let chain = Promise.resolve();
  for (const tick of [1, 2, 3]) chain = chain.then(() => console.log(label, tick));
}
const spy = (object) =>
  new Proxy(object, { get: (target, key) => (console.log('get', key), target[key]) });
const imports = (changes = {}, base = 0) =>
  spy({
    host: spy({ started: () => ticks('start'), memory: newMemory(), ...changes }),
    other: spy({ base }),
  });
const response = (body) => new Response(body, { headers: { 'content-type': 'application/wasm' } });

class Subclass extends WebAssembly.Instance {}
const ways = {
  construct: (given) => new WebAssembly.Instance(module, given),
  subclass: (given) => new Subclass(module, given),
  module: (given) => WebAssembly.instantiate(module, given),
  bytes: (given) => WebAssembly.instantiate(bytes, given),
  streaming: (given) => WebAssembly.instantiateStreaming(response(bytes), given),
  compiled: async (given) => WebAssembly.instantiate(await WebAssembly.compile(bytes), given),
  cloned: (given) => new WebAssembly.Instance(structuredClone(module), given),
};
const throws = () => {
  throw new Error('on purpose');
};
const cases = {
  good: () => imports(),
  none: () => undefined,
  number: () => 5,
  'no module': () => spy({}),
  'no function': () => imports({ started: 1 }),
  'no memory': () => imports({ memory: {} }),
  'small memory': () => imports({ memory: new WebAssembly.Memory({ initial: 0 }) }),
  'wrong global': () => imports({}, 1n),
  getter: () => Object.defineProperty({}, 'host', { get: throws }),
  'start throws': () => imports({ started: throws }),
};

async function report(begin) {
  const print = (result) => {
    const instance = result.instance ?? result;
    console.log(result, result.constructor === Object, instance.exports.read());
    if (result.module) console.log(WebAssembly.Module.imports(result.module));
  };
  const printError = (error) => console.log(error instanceof Error, error.stack.split('\n')[0]);
  try {
    const settled = Promise.resolve(begin()).then(print, printError);
    ticks('caller');
    await settled;
  } catch (error) {
    console.log(error.stack);
  }
  await new Promise(setImmediate);
}

for (const [way, instantiate] of Object.entries(ways)) {
  for (const [name, makeImports] of Object.entries(cases)) {
    console.log('==', way, name);
    await report(() => instantiate(makeImports()));
  }
}
for (const source of [bytes.subarray(0, 20), new Uint8Array(0), 'text', undefined]) {
  await report(() => WebAssembly.instantiate(source));
  await report(() => WebAssembly.instantiateStreaming(response(source)));
}
await report(() => WebAssembly.instantiate());
await report(() => WebAssembly.instantiateStreaming(5));
await report(() => WebAssembly.Instance(module));
await report(() => new WebAssembly.Instance(bytes));
await report(() => WebAssembly.instantiate(wat`(memory 0) (data (i32.const 0) "x")`));

process.once('unhandledRejection', (error) => console.log('unhandled', error.message));
WebAssembly.instantiate(bytes, {});
await new Promise((resolve) => process.once('unhandledRejection', resolve));

show(() => [WebAssembly.Module.imports(module), WebAssembly.Module.exports(module)]);
show(() => WebAssembly.Module.customSections(module, 'note'));
show(() => new WebAssembly.Memory(spy({ initial: 1, maximum: 2 })));
show(() => new WebAssembly.Table({ element: 'i32', initial: 1 }));
show(() => newMemory().grow(-1));
show(() => newMemory().constructor === WebAssembly.Memory);
const shapeOf = (value) => (typeof value === 'function' ? [value.name, value.length] : value);
const { Instance, Memory, Table, Global } = WebAssembly;
const prototypes = [Instance, Memory, Table, Global].map((it) => it.prototype);
for (const holder of [WebAssembly, ...prototypes]) {
  for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    console.log(name, ...Object.values(property).map(shapeOf));
  }
}
console.log([WebAssembly.instantiate, Instance].map((it) => `${it}`.includes('[native code]')));
