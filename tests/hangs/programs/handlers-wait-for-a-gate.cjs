const { EventEmitter } = require('node:events');

const app = new EventEmitter();
const confirmed = new Promise((resolve) => app.once('confirm', resolve));
app.on('delete', async (name) => {
  await confirmed;
  console.error('deleted', name);
});
async function main() {
  app.emit('delete', 'draft');
  await new Promise((resolve) => setTimeout(resolve, 5));
  console.log('done');
}
main();
