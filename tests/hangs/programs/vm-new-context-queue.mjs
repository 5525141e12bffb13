import vm from 'node:vm';

const sum = vm.runInNewContext('(async () => 1)()', {}, { microtaskMode: 'afterEvaluate' }); // CULPRIT
await sum; // STUCK
