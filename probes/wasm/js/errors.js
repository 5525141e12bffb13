
/**
 * Makes an error name the function of WebAssembly that the program called.
 * @param {any} error
 * @param {string} from
 * @param {string} to
 */
export function renameCaller(error, from, to) {
  const [before, after] = [from, to].map((name) => `WebAssembly.${name}(): `);
  if (typeof error?.message !== 'string' || !error.message.startsWith(before)) return;
  if (typeof error.stack === 'string') error.stack = error.stack.replace(before, after);
  error.message = error.message.replace(before, after);
}
