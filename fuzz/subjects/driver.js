// Runs in any JavaScript shell, and answers for its WebAssembly.validate. Each line that it prints
// starts with "@". The first gives the framing, the engine, its version and the host. After that a
// request is a letter and a module, and the reply is 1 or 0, with a reason if the letter was "e".

/** @typedef {{ explains: boolean, bytes: Uint8Array<ArrayBuffer> }} Question */
/** @typedef {{ facts: string[], read: () => Question | null, say: (line: string) => void }} Host */

/**
 * Requests are the letter, a length of four bytes and the module.
 * @param {string[]} facts
 * @param {(into: Uint8Array) => number | null} receive
 * @param {(line: string) => void} say
 * @returns {Host}
 */
function binaryHost(facts, receive, say) {
  const HEADER = 5;
  let buffer = new Uint8Array(1 << 16);
  const read = () => {
    for (let filled = 0, size = HEADER; ; ) {
      const count = receive(filled === 0 ? buffer : buffer.subarray(filled));
      if (!count) return null;
      filled += count;
      if (filled >= HEADER) size = HEADER + (buffer[1] | (buffer[2] << 8) | (buffer[3] << 16) | (buffer[4] << 24));
      if (filled === size) return { explains: buffer[0] === 'e'.charCodeAt(0), bytes: buffer.subarray(HEADER, size) };
      if (size > buffer.length) {
        const larger = new Uint8Array(size);
        larger.set(buffer);
        buffer = larger;
      }
    }
  };
  return { facts: ['binary', ...facts], read, say };
}

/**
 * The engines' own shells read only lines, so each half of a byte is a letter from "a" to "p".
 * @param {any} shell
 * @returns {Host}
 */
function lineHost(shell) {
  const facts = shell.d8
    ? ['V8', shell.version(), 'd8']
    : [shell.getBuildConfiguration ? 'SpiderMonkey' : shell.fullGC ? 'JavaScriptCore' : '', '', ''];
  const read = () => {
    const line = shell.readline();
    if (!line) return null;
    const bytes = new Uint8Array(line.length >> 1);
    for (let at = 0; at < bytes.length; at++) {
      bytes[at] = ((line.charCodeAt(2 * at + 1) - 97) << 4) | (line.charCodeAt(2 * at + 2) - 97);
    }
    return { explains: line[0] === 'e', bytes };
  };
  return { facts: ['lines', ...facts], read, say: (line) => shell.print(line) };
}

/**
 * @param {any} shell
 * @returns {Host}
 */
function findHost(shell) {
  const { Deno, Bun, process } = shell;
  if (Deno) {
    const encoder = new shell.TextEncoder();
    return binaryHost(
      ['V8', Deno.version.v8, `Deno ${Deno.version.deno}`],
      (into) => Deno.stdin.readSync(into),
      (line) => Deno.stdout.writeSync(encoder.encode(`${line}\n`)),
    );
  }
  if (!process) return lineHost(shell);
  // @ts-expect-error: only Node's modules have it.
  const load = process.getBuiltinModule ?? require;
  const fs = load('fs');
  // Handing a small module's functions to other threads takes longer than validating them.
  if (!Bun) load('v8').setFlagsFromString('--single-threaded');
  return binaryHost(
    Bun ? ['JavaScriptCore', '', `Bun ${Bun.version}`] : ['V8', process.versions.v8, `Node ${process.versions.node}`],
    (into) => fs.readSync(0, into, 0, into.length, null),
    (line) => fs.writeSync(1, `${line}\n`),
  );
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
function reasonFor(bytes) {
  try {
    new WebAssembly.Module(bytes);
    return 'validate() refuses it, but it compiles';
  } catch (error) {
    return String(/** @type {Error} */ (error).message).replace(/[\r\n]+/g, ' ').slice(0, 1000);
  }
}

function serve() {
  const host = findHost(globalThis);
  host.say(`@${host.facts.join('\t')}`);
  for (let question = host.read(); question; question = host.read()) {
    const { explains, bytes } = question;
    host.say(WebAssembly.validate(bytes) ? '@1' : explains ? `@0${reasonFor(bytes)}` : '@0');
  }
}
