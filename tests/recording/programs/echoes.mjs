// Feeds each call's output, in two swapped halves, to the next. Now and then the host does otherwise.
import { exportsOf, wat } from './support.mjs';

const wasm = exportsOf(wat`
  (memory (export "memory") 1)
  (func (export "stir") (local $at i32) (local $word i64)
    (loop
      (local.set $word (i64.add (local.get $word) (i64.load offset=1024 (local.get $at))))
      (local.set $word (i64.rotl (i64.mul (local.get $word) (i64.const 0x9e3779b97f4a7c15)) (i64.const 29)))
      (i64.store offset=4096 (local.get $at) (local.get $word))
      (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 256)))))`);

let bytes = new Uint8Array(wasm.memory.buffer).fill(7, 1024, 1280);
for (let round = 1; round <= 30_000; round++) {
  wasm.stir();
  const output = bytes.slice(4096, 4352);
  if (round === 20_000) {
    wasm.memory.grow(1);
    bytes = new Uint8Array(wasm.memory.buffer);
  }
  bytes.set(output.subarray(128), 1024);
  bytes.set(output.subarray(0, 128), 1152);
  if (round % 1000 === 0) bytes[1100]++;
}
console.log(bytes.slice(4096, 4104).join());
