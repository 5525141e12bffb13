// Traps in `audit`, thousands of calls after the one that did the damage.
import { readFileSync } from 'node:fs';

const names = ['rent', 'groceries', 'holidays-in-2031', 'books'];
const report = (account, balance) => console.log(`${names[account]}: ${balance}`);
const bytes = readFileSync(new URL('ledger.wasm', import.meta.url));
const { exports: ledger } = (await WebAssembly.instantiate(bytes, { host: { report } })).instance;

for (const name of names) {
  new TextEncoder().encodeInto(`${name}\0`, new Uint8Array(ledger.memory.buffer, ledger.input()));
  ledger.open();
}
for (let day = 0; day < 5000; day++) ledger.deposit(day % 2, day % 7);
ledger.audit();
