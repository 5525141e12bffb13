// Starts Python and keeps it busy, for a recording of over a billion steps.
import { loadPyodide } from 'pyodide';

const python = await loadPyodide();
python.runPython(`
import json
rows = [{'id': number, 'name': str(number * 7919 % 100003)} for number in range(20000)]
print(len(json.loads(json.dumps(sorted(rows, key=lambda row: row['name'])))))
`);
