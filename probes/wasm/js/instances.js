// Instantiates the rewritten module in place of the program's, or else says why not.
import { engine, sink } from '#host';
import { makeGuard, wrapArrayFill, wrapImport } from './calls.js';
import {
  PAGE_SIZE, accessors, hostMade, isSharedMemory, keepForHash, makeShadow, owners, pagesOf,
  readGlobal, releaseShadow, shadows,
} from './externals.js';
import {
  CODE, IS_RECORDING, SOURCE, TAG, begin, commit, control, controlMemory, put, putNumber, putOwner,
  putText, reportSkipped, stop,
} from './host_log.js';
import { importObjectOf, readImports } from './imports.js';
import { makeChangesHook, orderHook, watchSharedSize } from './memory_changes.js';
import { STRING_BUILTINS, planFor, visibleImportsOf } from './plans.js';
import { suspendingTargets, wrapSuspendingImport } from './suspensions.js';
import { TYPE, WasmApi, functionIds, isObject, knownTags, putValue } from './values.js';

let instanceCount = 0;
export let hasSuspendingImport = false;
// Writes the record of the instance that V8 is making, once it is certain to exist.
/** @type {(() => void) | undefined} */
let unconfirmed;
// Globals that an untouched instance may change.
/** @type {WeakSet<object>} */
const foreignGlobals = new WeakSet();
/** @type {WebAssembly.Table | undefined} */
let functionSieve;

function wasUnconfirmed() {
  return unconfirmed !== undefined;
}

// Called when instantiation returns, or sooner, by whatever its start function does first.
export function confirmInstance() {
  if (unconfirmed === undefined) return;
  const confirm = unconfirmed;
  unconfirmed = undefined;
  confirm();
}

/** @param {unknown} value */
function isWasmFunction(value) {
  if (typeof value !== 'function') return false;
  if (functionIds.has(value)) return true;
  // This spares nearly every JavaScript function the cost of an exception.
  if (!Function.prototype.toString.call(value).endsWith('{ [native code] }')) return false;
  functionSieve ??= new WasmApi.Table({ element: 'anyfunc', initial: 1 });
  try {
    accessors.setElement(functionSieve, 0, value);
    accessors.setElement(functionSieve, 0, null);
    return true;
  } catch {
    return false;
  }
}

/** @type {Record<string, {made: Function, read: (value: object) => unknown} | undefined>} */
const SHARED_KINDS = {
  memory: { made: WasmApi.Memory, read: accessors.buffer },
  table: { made: WasmApi.Table, read: accessors.length },
  global: { made: WasmApi.Global, read: accessors.value },
};

/**
 * Whether this is a memory, table or global of another `node:vm` context, with a log of its own.
 * @param {string} kind
 * @param {unknown} value
 * @returns {value is object}
 */
function isOfOtherRealm(kind, value) {
  const shared = SHARED_KINDS[kind];
  if (shared === undefined || !isObject(value) || value instanceof shared.made) return false;
  try {
    shared.read(value);
    return true;
  } catch {
    return false;
  }
}

/**
 * Whether an instance that is not recorded may run behind this import, or change it.
 * @param {PlannedImport} wanted
 * @param {any} value
 */
function isForeign({ kind, type, isMutable, isShared }, value) {
  if (kind === 'function') return isWasmFunction(value) && !functionIds.has(value);
  // To a shared memory, such an instance is one more thread.
  if (kind === 'tag' || isShared || owners.has(value)) return false;
  if (kind !== 'global') return !hostMade.has(value);
  if (isOfOtherRealm(kind, value)) return true;
  return type === TYPE.other || (Boolean(isMutable) && foreignGlobals.has(value));
}

/**
 * @param {Plan} plan
 * @param {unknown[]} links
 * @returns {unknown[]} The value of each of the plan's imports, but for the builtin functions.
 */
function withBuiltins(plan, links) {
  let next = 0;
  // A builtin that is no function is a string constant, whose name is its value.
  return plan.imports.map((each) => (each.isBuiltin ? each.name : links[next++]));
}

/**
 * An immutable global may be given as its value, which may be any object.
 * @param {PlannedImport} wanted
 * @param {unknown} value
 */
function isPlainValue(wanted, value) {
  return wanted.kind === 'global' && !(value instanceof WasmApi.Global);
}

/**
 * @param {Plan} plan
 * @param {any[]} values
 * @returns {object[]}
 */
function importedMemories(plan, values) {
  return values.filter((_, position) => plan.imports[position].kind === 'memory');
}

/**
 * Looks at something of the host's now, before the instance can change it.
 * @param {PlannedImport} wanted
 * @param {any} value
 * @returns {() => void} Writes what it was.
 */
function describe({ kind, type, isMutable = false, isShared }, value) {
  if (kind === 'tag') return () => {};
  if (kind === 'global') {
    const held = value instanceof WasmApi.Global ? readGlobal(value, type, isMutable) : value;
    return () => putValue(type, held, true);
  }
  const { maximum, is64 } = hostMade.get(value) ?? (isShared ? shadows.get(value) : undefined) ?? {};
  const size = kind === 'memory' ? pagesOf(value) : Number(accessors.length(value));
  /** @type {[number, unknown][]} */
  const elements = [];
  for (let index = 0; kind === 'table' && index < size; index++) {
    const element = accessors.getElement(value, is64 ? BigInt(index) : index);
    if (element !== null) elements.push([index, element]);
  }
  return () => {
    putNumber(size);
    if (maximum === undefined) put(CODE.null);
    else putNumber(maximum);
    if (kind === 'table') putNumber(elements.length);
    for (const [index, element] of elements) {
      putNumber(index);
      putValue(type, element, true);
    }
  };
}

/**
 * @param {RecordedInstance} instance
 * @param {PlannedExternal} external
 * @param {object} value
 */
function adopt(instance, { kind, index, type, params }, value) {
  const owner = { instance: instance.number, index, type };
  if (kind === 'function') {
    if (!functionIds.has(value)) functionIds.set(value, owner);
  } else if (!owners.has(value)) {
    owners.set(value, owner);
    if (kind === 'tag') knownTags.push({ tag: value, owner, params });
  }
}

/**
 * @param {RecordedInstance} instance
 * @param {unknown[]} values
 * @returns {() => void} Writes the instance's record.
 */
function prepareRecord(instance, values) {
  const { plan } = instance;
  const descriptions = plan.imports.map((each, position) => {
    const value = /** @type {object} */ (values[position]);
    const isShared = owners.has(value) && !isPlainValue(each, value);
    return each.kind === 'function' || isShared ? undefined : describe(each, value);
  });
  return () => {
    instance.number = instanceCount++;
    const memories = importedMemories(plan, values);
    const ownMemories = [...plan.memories.keys()].filter((index) => !owners.has(memories[index]));
    begin();
    putNumber(instance.id);
    putText(plan.attachment);
    plan.imports.forEach((each, position) => {
      putImport(instance, each, /** @type {object} */ (values[position]), descriptions[position]);
    });
    commit(TAG.instance);
    for (const index of ownMemories) {
      const owner = { instance: instance.number, index, type: 0 };
      keepForHash(instance.shadows[index], owner);
      if (plan.memories[index].isShared && memories[index]) watchSharedSize(memories[index], owner);
    }
  };
}

/**
 * @param {RecordedInstance} instance
 * @param {PlannedImport} wanted
 * @param {object} value
 * @param {(() => void) | undefined} putDescription
 */
function putImport(instance, wanted, value, putDescription) {
  const owner = isPlainValue(wanted, value) ? undefined : owners.get(value);
  if (wanted.kind === 'function') {
    if (functionIds.has(value)) putValue(TYPE.function, value, true);
    else put(CODE.primitive);
  } else if (owner !== undefined) {
    putNumber(SOURCE.shared);
    putOwner(owner);
  } else if (wanted.kind === 'tag' && value === WasmApi.JSTag) {
    putNumber(SOURCE.jsTag);
  } else {
    putNumber(SOURCE.host);
    putDescription?.();
    if (!isPlainValue(wanted, value)) adopt(instance, wanted, value);
  }
}

/**
 * @param {Plan} plan
 * @param {unknown[]} values
 */
function shadowsFor(plan, values) {
  const imported = importedMemories(plan, values);
  return plan.memories.map(({ minimum, maximum, is64, isShared }, index) => {
    const memory = imported[index];
    const known = shadows.get(memory);
    if (known !== undefined) return known;
    // Of a memory that another thread has sent, only the module tells the limits.
    const limits = hostMade.get(memory) ?? { maximum, is64 };
    const shadow = makeShadow(memory ? pagesOf(memory) : minimum, limits.maximum, limits.is64);
    shadow.isShared = memory ? isSharedMemory(memory) : isShared;
    if (shadow.isShared) releaseShadow(shadow);
    if (memory === undefined) return shadow;
    shadow.original = memory;
    shadows.set(memory, shadow);
    return shadow;
  });
}

/**
 * @param {RecordedInstance} instance
 * @param {unknown[]} values
 * @returns {unknown[]} The imports of the rewritten module.
 */
function linkRewritten(instance, values) {
  const { plan } = instance;
  const guards = plan.guards.map((signature) => makeGuard(instance, signature));
  // The bridge imports the builtins' whole namespace. We use only those that V8 supplies.
  const unused = plan.imports
    .filter((each) => each.module === STRING_BUILTINS && each.kind === 'function')
    .filter((each) => !each.isBuiltin)
    .map(() => () => {});
  const hooks = [...unused, makeChangesHook(instance), orderHook, ...guards];
  const bridge = accessors.exports(new WasmApi.Instance(plan.bridge, importObjectOf(hooks)));

  const links = plan.imports.map((each, position) => {
    const value = values[position];
    if (each.kind !== 'function') return value;
    if (each.isBuiltin) {
      const builtin = bridge[each.index];
      const target = each.name === 'intoCharCodeArray' ? wrapArrayFill(builtin) : builtin;
      return wrapImport(instance, each.index, each, target);
    }
    const suspending = suspendingTargets.get(/** @type {object} */ (value));
    if (suspending !== undefined) {
      hasSuspendingImport = true;
      return wrapSuspendingImport(instance, each.index, each, suspending);
    }
    const isOfHost = typeof value === 'function' && !functionIds.has(value);
    return isOfHost ? wrapImport(instance, each.index, each, value) : value;
  });
  const shadowMemories = instance.shadows.map((shadow) => shadow.memory);
  return [...links, ...shadowMemories, controlMemory, bridge.hooks];
}

/**
 * @param {RecordedInstance} instance
 * @param {object} made
 */
function adoptExports(instance, made) {
  const exported = accessors.exports(made);
  for (const each of instance.plan.exports) {
    const value = exported[each.name];
    adopt(instance, each, value);
    if (each.kind !== 'memory') continue;
    const shadow = instance.shadows[each.index];
    const owner = /** @type {Owner} */ (owners.get(value));
    if (shadow.isShared && !shadow.original) watchSharedSize(value, owner);
    shadow.original = value;
    shadows.set(value, shadow);
  }
}

/**
 * An untouched instance could change or call these without our seeing it.
 * @param {unknown[]} links
 */
export function giveUp(links) {
  for (const value of links.filter(isObject)) {
    const shadow = shadows.get(value);
    if (shadow?.isShared) continue;
    if (shadow !== undefined) releaseShadow(shadow);
    if (functionIds.has(value) || (owners.has(value) && !(value instanceof WasmApi.Tag))) {
      stop('an instance that is not recorded was linked to one that is');
    }
    hostMade.delete(value);
    foreignGlobals.add(value);
  }
}

/**
 * @template T
 * @param {WebAssembly.Module} module
 * @param {unknown[]} links
 * @param {Maker<T>} maker
 */
function instantiateUntouched(module, links, maker) {
  giveUp(links);
  visibleImportsOf(module).forEach(({ kind }, position) => {
    const value = links[position];
    if (isOfOtherRealm(kind, value)) engine.recorderOf(value)?.giveUp([value]);
  });
  const result = maker.make(module, importObjectOf(links));
  const made = maker.instanceIn(result);
  for (const value of Object.values(made ? accessors.exports(made) : {})) foreignGlobals.add(value);
  return result;
}

// The frames of a rewritten function are up to twice as large. V8 does not tell its limit, so we
// try whether the program has already raised it from the usual 1 MB.
function makeRoomOnStack() {
  try {
    Reflect.apply(() => {}, undefined, { length: 150_000 });
  } catch {
    engine.doubleStack();
  }
}

/**
 * @param {Plan} plan
 * @param {unknown[]} links
 * @returns {{instance: RecordedInstance, links: unknown[], confirm: () => void} | string} Or why
 *   it cannot be recorded.
 */
function prepareInstance(plan, links) {
  if (plan.obstacle !== undefined) return plan.obstacle;
  const values = withBuiltins(plan, links);
  const foreign = plan.imports.find((each, position) => isForeign(each, values[position]));
  if (foreign) {
    return `it shares the ${foreign.kind} "${foreign.name}" with Wasm that is not recorded`;
  }
  if (instanceCount === 0) makeRoomOnStack();
  try {
    /** @type {RecordedInstance} */
    const instance = {
      plan,
      id: sink.newId(),
      number: -1,
      shadows: shadowsFor(plan, values),
      isNamed: new Uint8Array(plan.functionCount),
      echo: undefined,
      searches: 0,
      bytesUntilSearch: (plan.memories[0]?.minimum ?? 0) * PAGE_SIZE,
    };
    const confirm = prepareRecord(instance, values);
    return { instance, links: linkRewritten(instance, values), confirm };
  } catch (error) {
    return `the recorder could not be set up: ${/** @type {Error} */ (error).message}`;
  }
}

/**
 * @param {{kind: string}[]} wanted
 * @param {unknown[]} links
 */
function cannotLink(wanted, links) {
  return wanted.some(({ kind }, position) => {
    const shared = kind === 'global' ? undefined : SHARED_KINDS[kind];
    const value = links[position];
    return shared && !(value instanceof shared.made) && !isOfOtherRealm(kind, value);
  });
}

/**
 * @template T
 * @param {WebAssembly.Module} module
 * @param {unknown} importObject
 * @param {Maker<T>} maker Calls V8, which instantiates before it returns.
 * @returns {T}
 */
export function instantiate(module, importObject, maker) {
  const wanted = visibleImportsOf(module);
  if (!isObject(importObject) && (importObject !== undefined || wanted.length > 0)) {
    return maker.make(module, importObject);
  }
  const { links, fail } = readImports(wanted, importObject);
  if (fail || cannotLink(wanted, links)) return maker.make(module, importObjectOf(links, fail));
  if (!control[IS_RECORDING]) return instantiateUntouched(module, links, maker);

  const plan = planFor(module);
  const prepared = prepareInstance(plan, links);
  if (typeof prepared === 'string') {
    reportSkipped(`${plan.attachment} runs untouched: ${prepared}`);
    return instantiateUntouched(module, links, maker);
  }

  unconfirmed = prepared.confirm;
  /** @type {T | undefined} */
  let result;
  try {
    return (result = maker.make(plan.rewritten, importObjectOf(prepared.links)));
  } finally {
    const made = result === undefined ? undefined : maker.instanceIn(result);
    const failure = made ? undefined : maker.failureIn(result);
    if (made) {
      confirmInstance();
      adoptExports(prepared.instance, made);
    } else if (wasUnconfirmed() && failure instanceof WasmApi.RuntimeError && importsTable(plan)) {
      // Bytes that it left in a memory will pass for the host's, but not so its functions.
      stop('an instantiation failed, which may have left functions in a shared table');
    }
    unconfirmed = undefined;
  }
}

/** @param {Plan} plan */
function importsTable({ imports }) {
  return imports.some(({ kind }) => kind === 'table');
}
