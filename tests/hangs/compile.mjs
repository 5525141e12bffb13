// compile.mjs SOURCE FOLDER: compiles TypeScript for old and new targets, with source maps.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const [source, folder] = process.argv.slice(2);
for (const target of ['ES5', 'ES2016', 'ES2022']) {
  const { outputText } = ts.transpileModule(fs.readFileSync(source, 'utf8'), {
    fileName: source,
    compilerOptions: { target, module: 'CommonJS', inlineSourceMap: true, inlineSources: true },
  });
  fs.writeFileSync(path.join(folder, `${target}.js`), outputText);
}
