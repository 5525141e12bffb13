// Runs the spec suite's scripts on V8, and prints a digest of all that each one observes. A script
// that may end a recording is the last of its worker.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';

const CODES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const list = (items) => [items.length, ...items.flat()];
const section = (id, items) => [id, ...list(list(items))];
const bytesOf = (number) => [...Buffer.from(BigUint64Array.of(BigInt(number)).buffer)];

// JavaScript cannot pass a v128, so a module in between takes and gives it as two i64.
function vectorAdapter(target, params, result) {
  const halves = (type) => (type === 'v128' ? [CODES.i64, CODES.i64] : type ? [CODES[type]] : []);
  const flat = params.flatMap(halves);
  let local = 0;
  const code = params.flatMap((type) =>
    type === 'v128' ? [0x20, local++, 0xfd, 0x12, 0x20, local++, 0xfd, 0x1e, 1] : [0x20, local++],
  );
  const split = result === 'v128' ? [0x22, local, 0xfd, 0x1d, 0, 0x20, local, 0xfd, 0x1d, 1] : [];
  const codes = (types) => list(types.filter(Boolean).map((type) => CODES[type]));
  const own = [0x60, ...codes(params), ...codes([result])];
  const bytes = [
    ...[0, 97, 115, 109, 1, 0, 0, 0],
    ...section(1, [own, [0x60, ...list(flat), ...list(halves(result))]]),
    ...section(2, [[0, 0, 0, 0]]),
    ...section(3, [1]),
    ...section(7, [[0, 0, 1]]),
    ...section(10, [list([1, 1, CODES.v128, ...code, 0x10, 0, ...split, 0x0b])]),
  ];
  const module = new WebAssembly.Module(Uint8Array.from(bytes));
  return new WebAssembly.Instance(module, { '': { '': target } }).exports[''];
}

const adapters = new Map();
function adapterFor(target, params) {
  for (const result of adapters.has(target) ? [] : ['v128', '', 'i32', 'i64', 'f32', 'f64']) {
    try {
      adapters.set(target, vectorAdapter(target, params, result));
      break;
    } catch {
      // It has another result.
    }
  }
  return adapters.get(target) ?? target;
}

const hostValues = [];
function toArguments({ type, value, lane_type: lane }) {
  if (type === 'v128') {
    const size = Number(lane.slice(1)) / 8;
    const bytes = Uint8Array.from(value.flatMap((each) => bytesOf(each).slice(0, size)));
    return [...new BigInt64Array(bytes.buffer)];
  }
  if (!(type in CODES)) return [value === 'null' ? null : (hostValues[value] ??= { value })];
  const views = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array };
  return [new views[type](Uint8Array.from(bytesOf(value)).buffer)[0]];
}

function describe(value) {
  if (Array.isArray(value)) return value.map(describe).join();
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object' && value) return `object ${hostValues.indexOf(value)}`;
  return Object.is(value, -0) ? '-0' : String(value);
}

function spectest() {
  const print = () => {};
  const table = (size, address) =>
    new WebAssembly.Table({ element: 'anyfunc', initial: size(10), maximum: size(20), address });
  const things = {
    global_i32: 666,
    global_i64: 666n,
    global_f32: 666.6,
    global_f64: 666.6,
    table: table(Number, 'i32'),
    table64: table(BigInt, 'i64'),
    memory: new WebAssembly.Memory({ initial: 1, maximum: 2 }),
  };
  return new Proxy(things, { get: (_, name) => (name.startsWith('print') ? print : things[name]) });
}

function runScript(folder, commands) {
  const registered = { spectest: spectest() };
  const modules = {};
  const instances = {};
  const compile = ({ name, filename }) =>
    (modules.last = modules[name] = new WebAssembly.Module(readFileSync(join(folder, filename))));
  const instantiate = (module, name) => {
    instances.last = instances[name] = new WebAssembly.Instance(module, registered).exports;
    return Object.keys(instances.last);
  };
  const act = ({ type, module = 'last', field, args }) => {
    const target = instances[module][field];
    if (type === 'get') return target.value;
    const params = args.map((each) => each.type);
    const isVector = /simd|relaxed/.test(basename(folder)) && params.every((each) => each in CODES);
    return (isVector ? adapterFor(target, params) : target)(...args.flatMap(toArguments));
  };
  const run = (command) => {
    const { type, action, name } = command;
    if (action) return act(action);
    if (type === 'register') return void (registered[command.as] = instances[name ?? 'last']);
    if (type === 'module_definition') return void compile(command);
    if (type === 'module_instance') {
      return instantiate(modules[command.module ?? 'last'], command.instance);
    }
    if (type === 'module') return instantiate(compile(command), name);
    return new WebAssembly.Instance(compile(command), registered);
  };
  return commands
    .filter(({ type }) => type !== 'assert_malformed' && type !== 'assert_invalid')
    .map((command) => {
      try {
        return `${command.line}: ${describe(run(command))}`;
      } catch (error) {
        return `${command.line}: threw ${error instanceof Error ? error : typeof error}`;
      }
    });
}

const scriptOf = (folder) => join(folder, `${basename(folder)}.json`);

if (isMainThread) {
  const [root, only] = process.argv.slice(2);
  const folders = ['core', 'legacy-exceptions', 'threads']
    .flatMap((suite) => readdirSync(join(root, suite)).map((name) => join(root, suite, name)))
    .filter((folder) => existsSync(scriptOf(folder)) && (!only || basename(folder) === only))
    .sort();
  while (folders.length > 0) {
    const worker = new Worker(new URL(import.meta.url), { workerData: folders });
    const [[results]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    for (const lines of results) {
      const text = lines.join('\n');
      console.log(basename(folders.shift()), lines.length, only ? text : hash('sha256', text));
    }
  }
} else {
  const results = [];
  for (const folder of workerData) {
    const { commands } = JSON.parse(readFileSync(scriptOf(folder), 'utf8'));
    results.push(runScript(folder, commands));
    const mayDiverge = /relaxed|simd_f\d+x\d$/.test(basename(folder));
    if (mayDiverge || commands.some(({ type }) => /exhaustion|uninstantiable/.test(type))) break;
  }
  parentPort.postMessage(results);
}
