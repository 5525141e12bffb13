const wait = (ok) => new Promise((resolve) => ok && setTimeout(resolve, 2)); // CULPRIT
async function backUp() { await wait(false); console.log('done'); } // STUCK
async function report() { await wait(true); console.error('reported'); }
backUp();
report();
