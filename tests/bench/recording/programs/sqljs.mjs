// tests/wasm-real/sqljs.mjs, with more rows.
import init from 'sql.js';

const db = new (await init()).Database();
db.create_function('js_mix', (x) => (x * 31 + 7) % 101);
db.run('CREATE TABLE t(id INTEGER PRIMARY KEY, g INT, s TEXT); CREATE INDEX tg ON t(g)');
const insert = db.prepare('INSERT INTO t VALUES (?, ?, ?)');
for (let i = 0; i < 40_000; i++) insert.run([i, (i * 7919) % 5, 'row' + i]);
const query = 'SELECT g, count(*), sum(js_mix(id)), max(s) FROM t GROUP BY g ORDER BY g';
console.log(JSON.stringify(db.exec(query)[0].values));
