// The builtins of wasm:js-string, and imported string constants.
import { exportsOf, show, wat } from './support.mjs';

const options = { builtins: ['js-string'], importedStringConstants: 'S' };

// (type $units (array (mut i16)))
// (import "wasm:js-string" "intoCharCodeArray" (func (param externref (ref null $units) i32) ...
// (func (export "third") (param externref) (result i32) (local (ref null $units))
//   (local.set 1 (array.new_default $units (i32.const 4)))
//   (drop (call 0 (local.get 0) (local.get 1) (i32.const 1)))
//   (array.get_u $units (local.get 1) (i32.const 3)))
const filler = Buffer.from(
  '0061736d010000000111035e770160036f63007f017f60016f017f0224010e7761736d3a6a732d737472696e6711' +
    '696e746f43686172436f64654172726179000103020102070901057468697264' +
    '00010a1c011a0101630020004104fb07002201410110001a20014103fb0d000b',
  'hex',
);
const { third } = new WebAssembly.Instance(new WebAssembly.Module(filler, options)).exports;
for (const text of ['ab€', '', 'too long', null]) {
  try {
    console.log(third(text));
  } catch (error) {
    console.log(error.message);
  }
}

// A name that is no builtin is an ordinary import.
const mixed = wat`
  (import "wasm:js-string" "mine" (func $mine (result i32)))
  (import "wasm:js-string" "length" (func $length (param externref) (result i32)))
  (import "S" "constant" (global $text externref))
  (func (export "sum") (param externref) (result i32)
    (i32.add (call $mine)
      (i32.add (call $length (global.get $text)) (call $length (local.get 0)))))`;
const imports = { 'wasm:js-string': { mine: () => 100, length: () => 0 }, S: { constant: '' } };
const { sum } = new WebAssembly.Instance(new WebAssembly.Module(mixed, options), imports).exports;
show(() => [sum('abc'), exportsOf(mixed, imports).sum('abc')]);
show(() => sum(5));
