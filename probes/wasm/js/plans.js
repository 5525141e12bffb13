// Rewrites each module once, when it is first instantiated. The program compiles and holds the
// original, so whatever it can learn from a module, or do with one, stays V8's own work.
import { rewriter } from '#host';
import { WasmApi } from './values.js';

export const STRING_BUILTINS = 'wasm:js-string';
export const visibleImportsOf = WasmApi.Module.imports;

/** @type {WeakMap<object, Plan>} */
const plans = new WeakMap();

/**
 * Imports that V8 supplied when it compiled the module are missing from Module.imports.
 * @param {PlannedImport[]} imports
 * @param {{module: string, name: string}[]} visibleImports
 */
function markBuiltins(imports, visibleImports) {
  let next = 0;
  for (const each of imports) {
    const { module, name } = visibleImports[next] ?? {};
    each.isBuiltin = each.module !== module || each.name !== name;
    if (!each.isBuiltin) next++;
  }
}

/**
 * @param {WebAssembly.Module} module
 * @returns {Plan}
 */
function makePlan(module) {
  const { json, rewritten, bridge } = rewriter.prepare(module);
  /** @type {Plan} */
  const plan = JSON.parse(json);
  if (plan.obstacle !== undefined) return plan;

  markBuiltins(plan.imports, visibleImportsOf(module));
  const builtins = plan.imports.filter((each) => each.isBuiltin && each.kind === 'function');
  const unknown = builtins.find((each) => each.module !== STRING_BUILTINS);
  if (unknown) return { ...plan, obstacle: `it uses the builtins of ${unknown.module}` };
  try {
    plan.rewritten = new WasmApi.Module(rewritten);
    const options = builtins.length > 0 ? [{ builtins: ['js-string'] }] : [];
    plan.bridge = Reflect.construct(WasmApi.Module, [bridge, ...options]);
  } catch (error) {
    plan.obstacle = `V8 refuses it once it is rewritten: ${/** @type {Error} */ (error).message}`;
  }
  return plan;
}

/** @param {WebAssembly.Module} module */
export function planFor(module) {
  const plan = plans.get(module) ?? makePlan(module);
  plans.set(module, plan);
  return plan;
}
