import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.deps/', 'build*/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    // These are joined into scripts. The type checker sees them together, and finds unknown names.
    files: ['probes/{node,v8}/js/*.js', 'core/{browser,inspector}/js/*.js', 'fuzz/subjects/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['probes/wasm/js/page/*', 'tests/browser/programs/*'], languageOptions: { globals: globals.browser } },
  {
    // These run in a bare V8 host, or hold on purpose the bugs that Borescope must find.
    files: ['traces/**', 'tests/**/programs/**'],
    languageOptions: { globals: { readFile: 'readonly', scriptArgs: 'readonly' } },
    rules: { 'no-async-promise-executor': 'off', 'no-unused-vars': 'off' },
  },
];
