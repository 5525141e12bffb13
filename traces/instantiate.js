// Under `borescope run --loop none`, this calls neither `then` nor `catch`.

// (module (import "host" "hello" (func $hello)) (func $start call $hello) (start $start))
const bytes = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 2, 14, 1, 4, 104, 111, 115, 116, 5, 104, 101, 108,
  108, 111, 0, 0, 3, 2, 1, 0, 8, 1, 1, 10, 6, 1, 4, 0, 16, 0, 11,
]);
const imports = { host: { hello: () => console.log('hello from the start function') } };

WebAssembly.instantiate(bytes, imports)
  .then(() => console.log('then: instantiated'))
  .catch((error) => console.log(`catch: ${error}`));
