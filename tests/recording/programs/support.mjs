import { execFileSync } from 'node:child_process';

/**
 * The bytes of a module in the text format.
 * @param {TemplateStringsArray} template
 * @param {unknown[]} parts
 */
export function wat(template, ...parts) {
  const text = String.raw(template, ...parts);
  const features = ['exceptions', 'threads', 'tail-call', 'multi-memory', 'memory64'];
  const flags = ['--debug-names', '--output=-', ...features.map((name) => `--enable-${name}`)];
  return execFileSync('wat2wasm', [...flags, '-'], { input: `(module ${text})`, maxBuffer: 1e7 });
}

/**
 * @param {Uint8Array} bytes
 * @param {object} [imports]
 */
export function exportsOf(bytes, imports) {
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports;
}

/** Prints what `action` returns, or all of what it throws. @param {() => unknown} action */
export function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log('threw', error instanceof Error, error?.stack ?? error);
  }
}
