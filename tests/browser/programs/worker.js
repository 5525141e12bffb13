onmessage = ({ data: module }) => {
  if (module === 'done') return postMessage('done');
  const ledger = new WebAssembly.Instance(module, { host: { report() {} } }).exports;
  for (const name of ['rent', 'holidays-in-2031']) {
    new TextEncoder().encodeInto(`${name}\0`, new Uint8Array(ledger.memory.buffer, ledger.input()));
    ledger.open();
  }
  ledger.audit();
};
