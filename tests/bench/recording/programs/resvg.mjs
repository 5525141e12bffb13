// tests/wasm-real/resvg.mjs, with more pictures.
import fs from 'node:fs';
import { hash } from 'node:crypto';
import { initWasm, Resvg } from '@resvg/resvg-wasm';

await initWasm(fs.readFileSync(new URL(import.meta.resolve('@resvg/resvg-wasm/index_bg.wasm'))));
let digest = '';
for (let picture = 0; picture < 400; picture++) {
  let circles = '';
  for (let i = 0; i < 24; i++) {
    const centre = `cx="${(i * 37 + picture) % 128}" cy="${(i * 53) % 128}"`;
    circles += `<circle ${centre} r="${6 + i}" fill="hsl(${i * 15},70%,50%)" opacity=".6"/>`;
  }
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128">${circles}</svg>`;
  digest = hash('sha256', digest + hash('sha256', new Resvg(svg).render().asPng()));
}
console.log(digest);
