// Puts the recorder behind the WebAssembly API. V8's own functions still check the arguments and
// raise the errors.
import { engine, realm, sink } from '#host';
import { takeThrown } from './calls.js';
import { renameCaller } from './errors.js';
import {
  afterGlobalGet, afterGlobalSet, afterMemoryGrew, afterTableGet, afterTableGrew, afterTableSet,
  hostMade, owners, pagesOf, shadows, writeHashes,
} from './externals.js';
import {
  HOST_IS_RUNNING, IS_RECORDING, TAG, WAS_TERMINATED, begin, commit, control, hasLog, stop,
} from './host_log.js';
import { giveUp, hasSuspendingImport, instantiate } from './instances.js';
import { intercept, interceptClass, isCalledByNode } from './interception.js';
import { RealmPromise, react } from './promises.js';
import { callPromising, suspendingTargets } from './suspensions.js';
import { WasmApi, functionIds, isObject } from './values.js';

const { Object: RealmObject } = realm;

/** @type {Maker<Promise<any>>} */
const promiseMaker = {
  make: (module, importObject) => engine.instantiate(WasmApi, module, importObject),
  instanceIn(promise) {
    const { state, value } = engine.peek(promise);
    return state === 'fulfilled' ? value : undefined;
  },
  failureIn: (promise) => promise && engine.peek(promise).value,
};

/** @param {Promise<unknown>} promise */
function ignoreFailure(promise) {
  react(promise, undefined, () => {});
  engine.untrack(promise);
}

/**
 * V8 instantiates as soon as it has compiled, and settles the promise straight after. So do we.
 * @param {string} name
 * @param {string} compilerName
 * @param {unknown[]} values
 */
function compileAndInstantiate(name, compilerName, values) {
  const [source, importObject, ...options] = values;
  if (importObject !== undefined && !isObject(importObject)) return WasmApi[name](...values);
  const compiled = WasmApi[compilerName](source, ...options);
  if (engine.peek(compiled).state === 'rejected') {
    ignoreFailure(compiled);
    return WasmApi[name](...values);
  }
  return new RealmPromise((resolve, reject) => {
    /** @param {unknown} error */
    const onFailure = (error) => {
      renameCaller(error, compilerName, name);
      reject(error);
    };
    /** @param {WebAssembly.Module} module */
    const onModule = (module) => {
      const instantiated = instantiate(module, importObject, promiseMaker);
      ignoreFailure(instantiated);
      const { state, value } = engine.peek(instantiated);
      if (state !== 'fulfilled') reject(value);
      else resolve(Object.assign(new RealmObject(), { module, instance: value }));
    };
    react(compiled, onModule, onFailure);
    engine.untrack(compiled);
  });
}

function watchInstantiation() {
  interceptClass('Instance', (values, make) => {
    const [module, importObject] = values;
    if (!engine.isModule(module) || isCalledByNode()) return make(values);
    return instantiate(module, importObject, {
      make: (...given) => make(given),
      instanceIn: (instance) => instance,
      failureIn: takeThrown,
    });
  });

  intercept(realm.WebAssembly, 'instantiate', (target, self, values) => {
    if (values.length === 0 || isCalledByNode()) return Reflect.apply(target, self, values);
    if (engine.isModule(values[0])) return instantiate(values[0], values[1], promiseMaker);
    return compileAndInstantiate('instantiate', 'compile', values);
  });

  intercept(realm.WebAssembly, 'instantiateStreaming', (_target, _self, values) =>
    compileAndInstantiate('instantiateStreaming', 'compileStreaming', values),
  );
}

// Nothing tells the limits of a memory or a table afterwards, so we see what V8 reads.
function watchLimits() {
  for (const name of ['Memory', 'Table']) {
    interceptClass(name, ([descriptor, ...rest], make) => {
      if (!isObject(descriptor)) return make([descriptor, ...rest]);
      /** @type {Record<PropertyKey, unknown>} */
      const read = {};
      /** @type {ProxyHandler<object>} */
      const watcher = {
        get: (_, key) => (read[key] = Reflect.get(descriptor, key)),
        has: (_, key) => Reflect.has(descriptor, key),
      };
      const made = make([new Proxy({}, watcher), ...rest]);
      const maximum = read.maximum === undefined ? undefined : Math.trunc(Number(read.maximum));
      hostMade.set(made, { maximum, is64: String(read.address) === 'i64' });
      return made;
    });
  }
}

// Resizing such a buffer grows its memory. Few programs make one, so the rest keep V8's `resize`.
/** @type {WeakMap<object, object> | undefined} */
let resizableMemories;

/**
 * @param {Function} target
 * @param {object} buffer
 * @param {unknown[]} values
 */
function resize(target, buffer, values) {
  const memory = resizableMemories?.get(buffer);
  const oldPages = memory && pagesOf(memory);
  Reflect.apply(target, buffer, values);
  if (memory) afterMemoryGrew(memory, Number(oldPages));
}

function watchMemories() {
  intercept(WasmApi.Memory.prototype, 'grow', (target, memory, values) => {
    const oldPages = Reflect.apply(target, memory, values);
    afterMemoryGrew(memory, Number(oldPages));
    return oldPages;
  });

  intercept(WasmApi.Memory.prototype, 'toResizableBuffer', (target, memory, values) => {
    const buffer = /** @type {object} */ (Reflect.apply(target, memory, values));
    if (!shadows.has(memory) && !hostMade.has(memory)) return buffer;
    if (resizableMemories === undefined) {
      resizableMemories = new WeakMap();
      intercept(realm.ArrayBuffer.prototype, 'resize', resize);
    }
    resizableMemories.set(buffer, memory);
    return buffer;
  });
}

/**
 * @param {object} prototype
 * @param {string} name
 * @param {'value' | 'get' | 'set'} part
 * @param {(self: object, result: any, values: unknown[]) => void} after
 */
function observe(prototype, name, part, after) {
  /** @type {Trap} */
  const trap = (target, self, values) => {
    const result = Reflect.apply(target, self, values);
    if (owners.has(self) && control[IS_RECORDING]) after(self, result, values);
    return result;
  };
  intercept(prototype, name, trap, part);
}

function watchTablesAndGlobals() {
  observe(WasmApi.Table.prototype, 'grow', 'value', afterTableGrew);
  observe(WasmApi.Table.prototype, 'set', 'value', (table, _, [index]) =>
    afterTableSet(table, index),
  );
  observe(WasmApi.Table.prototype, 'get', 'value', (table, value, [index]) =>
    afterTableGet(table, index, value),
  );
  observe(WasmApi.Global.prototype, 'value', 'set', afterGlobalSet);
  observe(WasmApi.Global.prototype, 'value', 'get', afterGlobalGet);
  observe(WasmApi.Global.prototype, 'valueOf', 'value', afterGlobalGet);
}

function watchSuspensions() {
  interceptClass('Suspending', (values, make) => {
    const made = make(values);
    suspendingTargets.set(made, values[0]);
    return made;
  });

  intercept(realm.WebAssembly, 'promising', (promising, self, values) => {
    const [target] = values;
    const run = /** @type {Function} */ (Reflect.apply(promising, self, values));
    return engine.imitate(run, (_self, _newTarget, ...given) => {
      // It could reach a recorded function, whose guard would be in the way of a suspension.
      if (hasSuspendingImport && !functionIds.has(target)) {
        stop('an instance that is not recorded was called through JSPI');
      }
      return callPromising(target, run, given);
    });
  });
}

// Such a V8 also instantiates in a later task, which compileAndInstantiate could not imitate.
function onlyReportInstantiation() {
  const report = () => {
    if (isCalledByNode()) return;
    sink.noteLimit('modules run untouched: this V8 lacks multi-memory, which came with Node 22');
  };
  interceptClass('Instance', (values, make) => {
    report();
    return make(values);
  });
  for (const name of ['instantiate', 'instantiateStreaming']) {
    intercept(realm.WebAssembly, name, (target, self, values) => {
      report();
      return Reflect.apply(target, self, values);
    });
  }
}

if (engine.hasMultiMemory) {
  watchInstantiation();
  watchLimits();
  watchMemories();
  watchTablesAndGlobals();
  watchSuspensions();
} else {
  onlyReportInstantiation();
}

/** @type {Recorder} */
export const recorder = {
  finish() {
    // Not said at once, since a worker that is terminated has nothing more to record.
    if (control[WAS_TERMINATED]) sink.noteLimit('the recording ends where a call was terminated');
    if (!control[HOST_IS_RUNNING] || !hasLog()) return;
    writeHashes();
    begin();
    commit(TAG.exit, true);
  },
  giveUp,
};
