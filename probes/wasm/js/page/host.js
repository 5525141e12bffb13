// The recorder's host in a page or a worker of Chromium. The bundle is an ordinary script, in a
// function that is given the link to `borescope run`.

export { engine, realm } from './engine.js';
export { rewriter } from './rewriter.js';
export { sink } from './sink.js';
