// Reads a program's imports once, as V8 would, and then hands them to V8.
import { isObject } from './values.js';

/**
 * Stops, as V8 does, at a getter that throws or a module that is no object.
 * @param {{module: string, name: string}[]} wanted
 * @param {any} importObject
 * @returns {{links: unknown[], fail?: () => unknown}} `fail` does again what stopped it.
 */
export function readImports(wanted, importObject) {
  /** @type {unknown[]} */
  const links = [];
  try {
    for (const { module, name } of wanted) {
      const namespace = importObject[module];
      if (!isObject(namespace)) return { links, fail: () => namespace };
      links.push(Reflect.get(namespace, name));
    }
  } catch (error) {
    const fail = () => {
      throw error;
    };
    return { links, fail };
  }
  return { links };
}

/**
 * Answers by position, since a module may import one name twice and we wrap each use differently.
 * @param {unknown[]} links
 * @param {() => unknown} [fail]
 */
export function importObjectOf(links, fail) {
  let next = 0;
  const namespace = new Proxy({}, { get: () => links[next++] });
  return new Proxy({}, { get: () => (next < links.length ? namespace : fail?.()) });
}
