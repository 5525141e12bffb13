// tests/wasm-real/pyodide.mjs, with more calls into JavaScript.
import { loadPyodide } from 'pyodide';

const py = await loadPyodide({ env: { PYTHONHASHSEED: '0' } });
py.globals.set('js_twice', (x) => 2 * x);
console.log(
  py.runPython(`
import json
try: 1 // 0
except ZeroDivisionError as e: err = type(e).__name__
json.dumps([sum(js_twice(i) for i in range(1000000)), pow(3, 1000, 10**9 + 7), err])`),
);
