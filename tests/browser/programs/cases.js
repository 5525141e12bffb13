// Does what the query names.
const imports = { host: { report() {} } };
const open = async () => {
  const { instance } = await WebAssembly.instantiateStreaming(fetch('ledger.wasm'), imports);
  instance.exports.open();
  return instance.exports;
};
const loaded = (src) =>
  new Promise((resolve) => {
    addEventListener('message', resolve, { once: true });
    document.body.append(Object.assign(document.createElement('iframe'), { src }));
  });
// (func (export "spin") (loop (br 0)))
const spinner = Uint8Array.fromBase64('AGFzbQEAAAABBAFgAAADAgEABwgBBHNwaW4AAAoJAQcAA0AMAAsL');

const cases = {
  async hung() {
    const ready = new Promise((resolve) => (window.onReady = resolve));
    close();
    await ready; // STUCK
  },
  async healthy() {
    await open();
    await new Promise((resolve) => setTimeout(resolve, 1));
    console.log('done', 1, [2, 3], { four: 4 }, null, undefined);
    debugger; // eslint-disable-line no-debugger
    close();
  },
  async spinning() {
    (await open()).deposit(0, 1);
    const { instance } = await WebAssembly.instantiate(spinner);
    console.log('spinning');
    instance.exports.spin(); // SPINS
  },
  async crashing() {
    const ledger = await open();
    for (let day = 0; day < 50; day++) ledger.deposit(0, day);
    const hoard = [];
    for (;;) hoard.push(new Array(1e6).fill(0.5));
  },
  async frames() {
    await loaded('cases.html?framed');
    await loaded(location.href.replace('127.0.0.1', 'localhost').replace('frames', 'framed'));
    await open();
    location.search = 'healthy';
  },
  async framed() {
    await open();
    parent.postMessage('done', '*');
  },
  async errors() {
    const bytes = await (await fetch('ledger.wasm')).arrayBuffer();
    const attempts = [
      () => WebAssembly.instantiate(bytes, { host: {} }),
      () => WebAssembly.instantiate(new WebAssembly.Module(bytes), { host: {} }),
      () => WebAssembly.instantiate(new Uint8Array(9)),
      () => WebAssembly.instantiateStreaming(fetch('cases.js')),
      () => new WebAssembly.Instance(),
      () => new WebAssembly.Memory({ initial: 1 }) instanceof WebAssembly.Memory,
      () => [WebAssembly.instantiate.name, WebAssembly.Instance.length, 'borescopeSend' in window],
    ];
    for (const attempt of attempts) console.log(await Promise.try(attempt).then(String, String));
    close();
  },
  async clicked() {
    const ledger = await open();
    document.querySelector('button').onclick = () => ledger.deposit(1e8, 1);
    document.title = 'ready';
  },
};
await cases[location.search.slice(1)]();
