// As many data segments as V8 allows, and not all in order, which is what Go's linker makes.
import { exportsOf, show, wat } from './support.mjs';

const addressOf = (index) => index * 10 + (index > 500 ? 9000 : 0);
const segments = Array.from(
  { length: 100_000 },
  (_, index) => `(data (i32.const ${addressOf(index)}) "${index}")`,
);
segments.push(...segments.splice(700, 50));
const text = `(memory 16) ${segments.join('')}
  (func (export "read") (param i32) (result i64) (i64.load (local.get 0)))`;
const { read } = exportsOf(wat({ raw: [text] }));
for (const index of [0, 501, 99_999]) show(() => read(addressOf(index)));
