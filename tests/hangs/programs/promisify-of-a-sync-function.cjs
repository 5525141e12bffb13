const { promisify } = require('node:util');
function add(a, b) { return a + b; } // CULPRIT
const addLater = promisify(add); // CULPRIT
(async () => {
  console.error('adding');
  await addLater(1, 2); // STUCK
  console.log('done');
})();
