// The host writes and grows memories, and Wasm reads them with every kind of instruction.
import { exportsOf, show, wat } from './support.mjs';

const bytes = wat`
  (import "host" "write" (func $write (param i32)))
  (import "host" "given" (memory $given 1 5))
  (memory $own (export "own") 1 10)
  (data (memory $own) (i32.const 8) "static")
  (data $passive "passive")
  (func (export "bytes") (param i32) (result i32 i32)
    (i32.load8_s $own (local.get 0)) (i32.load16_u $given offset=1 (local.get 0)))
  (func (export "wide") (param i32) (result i64 f32 f64)
    (i64.load $own (local.get 0)) (f32.load $own offset=8 (local.get 0))
    (f64.load $own offset=16 (local.get 0)))
  (func (export "vector") (param i32) (result i64 i32)
    (i64x2.extract_lane 1 (v128.load $own (local.get 0)))
    (i32x4.extract_lane 2
      (v128.load32_lane $own offset=64 2 (local.get 0) (v128.const i64x2 0 0))))
  (func (export "atomic") (param i32) (result i32 i32)
    (i32.atomic.rmw.add (local.get 0) (i32.const 1))
    (i32.atomic.rmw8.cmpxchg_u offset=64 (local.get 0) (i32.const 7) (i32.const 9)))
  (func (export "copy") (param i32 i32 i32) (result i32)
    (memory.copy $given $own (local.get 0) (local.get 1) (local.get 2))
    (i32.load8_u $given (i32.sub (i32.add (local.get 0) (local.get 2)) (i32.const 1))))
  (func (export "bulk") (param i32) (result i64)
    (memory.fill $own (local.get 0) (i32.const 1) (i32.const 3))
    (memory.init $own $passive (i32.add (local.get 0) (i32.const 4)) (i32.const 0) (i32.const 2))
    (i64.load $own (local.get 0)))
  ;; The middle word is its own, between two of the host's, and is read before and after its store.
  (func (export "interleave") (param i32) (result i32 i32 i32 i32)
    (i32.load $own offset=4 (local.get 0))
    (call $write (local.get 0))
    (i32.store $own offset=4 (local.get 0) (i32.const 77))
    (i32.load $own (local.get 0)) (i32.load $own offset=4 (local.get 0))
    (i32.load $own offset=8 (local.get 0)))
  (func (export "grow") (param i32) (result i32 i32)
    (memory.grow $given (local.get 0)) (memory.size $own))`;

const given = new WebAssembly.Memory({ initial: 2, maximum: 4 });
new Uint8Array(given.buffer).fill(3);
let seed = 1;
const scribble = (memory, from, size) => {
  const view = new Uint8Array(memory.buffer, from, size);
  for (let index = 0; index < size; index++) view[index] = (seed = (seed * 75 + 74) % 65537);
};
const wasm = exportsOf(bytes, { host: { given, write: (at) => scribble(wasm.own, at, 12) } });

show(() => wasm.wide(8));
for (const name of ['bytes', 'wide', 'vector', 'atomic', 'bulk', 'interleave']) {
  for (const address of [100, 1004, 65536 - 68, 65534, 65536]) {
    scribble(wasm.own, 0, 65536);
    scribble(given, 0, 2 * 65536);
    show(() => wasm[name](address));
  }
}
for (const [to, from, size] of [[5, 3, 65000], [1, 65535, 1], [1, 65535, 2], [1, 65536, 0]]) {
  scribble(wasm.own, 0, 65536);
  show(() => wasm.copy(to, from, size));
}

show(() => [wasm.own.grow(2), given.grow(1), wasm.grow(0)]);
scribble(wasm.own, 3 * 65536 - 24, 24);
show(() => wasm.wide(3 * 65536 - 24));
show(() => [wasm.grow(2), wasm.grow(1), wasm.grow(1), given.buffer.byteLength]);
show(() => given.grow(1));
if (wasm.own.toResizableBuffer) wasm.own.toResizableBuffer().resize(4 * 65536);
else wasm.own.grow(1);
scribble(wasm.own, 3 * 65536, 24);
show(() => wasm.wide(3 * 65536));
