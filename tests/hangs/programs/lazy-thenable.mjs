// A query builder runs only once it has a connection, and never gets one.
class Query {
  then(ok) {
    this.deliver = ok;
  }
}
const queries = [];
async function report() {
  const query = new Query();
  queries.push(query);
  await query; // STUCK
}
await report();
