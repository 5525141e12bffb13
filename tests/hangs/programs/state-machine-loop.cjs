const inbox = [];
const next = () => new Promise((resolve) => inbox.push(resolve));
async function machine() {
  let state = 'idle';
  while (state !== 'closed') {
    switch (state) {
      case 'idle': state = await next(); break;
      case 'busy': console.log('done'); state = 'idle'; break;
    }
  }
}
machine();
inbox.shift()('busy');
