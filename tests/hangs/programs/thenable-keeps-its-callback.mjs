class Query {
  constructor(table) {
    this.rows = table === 'users' ? [1] : [];
  }

  then(onRows) {
    setImmediate(() => {
      if (this.rows.length > 0) onRows(this.rows); // CULPRIT
    });
  }
}

await new Query('teams'); // STUCK
