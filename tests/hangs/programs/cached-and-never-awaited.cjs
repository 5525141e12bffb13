const { EventEmitter, once } = require('node:events');

const socket = new EventEmitter();
async function connect() {
  await once(socket, 'open');
  return socket;
}
const connection = connect();
module.exports = { send: async (text) => (await connection).emit('data', text) };
console.log('done');
