// For the bare host, run in traces/overrun.
const bytes = readFile('ledger.wasm');
const report = (account, balance) => console.log(account, balance);
WebAssembly.instantiate(bytes, { host: { report } }).then(({ instance: { exports: ledger } }) => {
  new Uint8Array(ledger.memory.buffer, ledger.input()).set([65, 0]);
  ledger.deposit(ledger.open(), 12);
  ledger.audit();
});
