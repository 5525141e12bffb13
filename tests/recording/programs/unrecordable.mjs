// Runs one of the things that cannot be recorded, between calls that can.
import vm from 'node:vm';
import { exportsOf, show, wat } from './support.mjs';

const wasm = exportsOf(wat`
  (memory (export "memory") 1)
  (table (export "table") 1 funcref)
  (func (export "read") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "call") (result i32) (call_indirect (result i32) (i32.const 0)))
  (func (export "spin") (loop (br 0)))
  (func $dive (export "dive") (param i32) (result i32)
    (i32.add (call $dive (local.get 0)) (i32.const 1)))`);
// It has as many locals as V8 allows, which leaves none for the rewriter.
const crowded = `(func (local ${'i32 '.repeat(50_000)}) (drop (i32.load (i32.const 0))))`;
const untouched = () =>
  exportsOf(wat`(memory 1) ${crowded}
    (func (export "add") (result i32) (i32.atomic.rmw.add (i32.const 0) (i32.const 2)))`);
const message = (action) => {
  try {
    action();
  } catch (error) {
    console.log(error.message);
  }
};

const cases = {
  crowded: () => show(untouched().add),
  foreignImport() {
    const bytes = wat`(import "" "add" (func (result i32))) (export "add" (func 0))`;
    show(exportsOf(bytes, { '': untouched() }).add);
  },
  foreignElement() {
    wasm.table.set(0, untouched().add);
    show(wasm.call);
  },
  grownUnseen() {
    const bytes = wat`(import "" "memory" (memory 1)) ${crowded}
      (func (export "grow") (drop (memory.grow (i32.const 2)))
        (i32.store (i32.const 140000) (i32.const 9)))`;
    exportsOf(bytes, { '': wasm }).grow();
    show(() => wasm.read(140000));
  },
  otherRealm() {
    const bytes = wat`(import "" "memory" (memory 1))
      (func (export "grow") (drop (memory.grow (i32.const 2)))
        (i32.store (i32.const 140000) (i32.const 9)))`;
    vm.runInNewContext(`(${exportsOf})(bytes, { '': wasm }).grow()`, { bytes, wasm });
    show(() => wasm.read(140000));
  },
  halfWritten() {
    const bytes = wat`(import "" "memory" (memory 1))
      (data (i32.const 8) "a") (data (i32.const 65536) "b")`;
    message(() => exportsOf(bytes, { '': wasm }));
    show(() => wasm.read(8));
  },
  halfFilled() {
    const bytes = wat`(import "" "table" (table 1 funcref)) (func (result i32) (i32.const 6))
      (elem (i32.const 0) 0) (elem (i32.const 1) 0)`;
    message(() => exportsOf(bytes, { '': wasm }));
    show(wasm.call);
  },
  overflow: () => message(wasm.dive),
  mutualOverflow() {
    const bytes = wat`(import "" "back" (func)) (func (export "forth") (call 0))`;
    const { forth } = exportsOf(bytes, { '': { back: () => forth() } });
    message(forth);
  },
  // Recorded, though the recorder's frames take more of the stack than the program's.
  deep() {
    const bytes = wat`(import "" "back" (func (param i32)))
      (func (export "forth") (param i32) (call 0 (local.get 0)))`;
    const { forth } = exportsOf(bytes, { '': { back: (n) => n > 0 && forth(n - 1) } });
    show(() => forth(700));
  },
  // The same for the frames of rewritten functions.
  deepInWasm() {
    const bytes = wat`(memory 1) (func $dive (export "dive") (param i32) (result i32)
      (f64.store (i32.const 8) (f64.load (i32.const 16)))
      (i64.store (i32.const 8) (i64.load (i32.const 16)))
      (if (i32.eqz (local.get 0)) (then (return (i32.load (i32.const 0)))))
      (i32.add (call $dive (i32.sub (local.get 0) (i32.const 1))) (local.get 0)))`;
    show(() => exportsOf(bytes).dive(14_000));
  },
  timeout: () => message(() => vm.runInNewContext('spin()', { ...wasm }, { timeout: 20 })),
  full() {
    const words = new Int32Array(wasm.memory.buffer);
    for (let round = 1; round <= 200; round++) wasm.read(words.fill(round * 0x01010101).length);
  },
};

show(() => wasm.read(0));
cases[process.argv[2]]();
new Int32Array(wasm.memory.buffer)[1] = 42;
show(() => wasm.read(4));
