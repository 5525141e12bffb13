// Node prints the line that threw above an uncaught error, and it must not be one of ours.
import('./support.mjs').then(({ exportsOf, wat }) => {
  const bytes = wat`
    (import "host" "run" (func $run))
    (func $outer (export "outer") (call $run))
    (func $inner (export "inner") unreachable)`;
  const run = () => {
    if (process.argv[2] === 'trap') wasm.inner();
    throw new Error('from an import');
  };
  const wasm = exportsOf(bytes, { host: { run } });
  setImmediate(() => wasm.outer());
});
