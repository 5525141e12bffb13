// Prints the least CPU time, in seconds, that V8 takes to validate a module.
import { readFileSync } from 'node:fs';

const [path, rounds] = process.argv.slice(2);
const bytes = readFileSync(path);
let least = Infinity;
for (let round = 0; round < Number(rounds); round++) {
  const before = process.cpuUsage();
  if (!WebAssembly.validate(bytes)) throw new Error(`${path} is not valid`);
  const { user, system } = process.cpuUsage(before);
  least = Math.min(least, (user + system) / 1e6);
}
console.log(least);
