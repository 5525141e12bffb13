// Lists the tests that were skipped, from a folder of GoogleTest's and CTest's results.
import fs from 'node:fs';
import path from 'node:path';

const folder = process.argv[2];
const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8');
const lines = [];
for (const [, name, output] of read('ctest.xml').matchAll(/<testcase name="([^"]*)"[^>]*status="notrun".*?<system-out>([^<]*)/gs)) {
  lines.push(`  ${name}: ${output.trim().split('\n').at(-1)}`);
}
for (const file of fs.readdirSync(folder).filter((name) => name.endsWith('.json'))) {
  for (const suite of JSON.parse(read(file)).testsuites) {
    for (const test of suite.testsuite.filter(({ result }) => result !== 'COMPLETED')) {
      // A message begins with a line for its place in the source.
      const reason = test.skipped?.[0].message.split('\n').slice(1).join(' ').trim();
      lines.push(`  ${suite.name}.${test.name}: ${reason || 'no reason given'}`);
    }
  }
}
console.log([`Skipped tests: ${lines.length}`, ...lines.sort()].join('\n'));
