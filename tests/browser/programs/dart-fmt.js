import init from './node_modules/@wasm-fmt/dart_fmt/dart_fmt_web.js';

export { format } from './node_modules/@wasm-fmt/dart_fmt/dart_fmt_web.js';
await init();
