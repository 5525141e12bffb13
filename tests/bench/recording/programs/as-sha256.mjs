// tests/wasm-real/as-sha256.mjs, with more rounds.
import { digest, batchHash4UintArray64s } from '@chainsafe/as-sha256';

let hashes = [0, 1, 2, 3].map((i) => digest(Uint8Array.of(i)));
for (let round = 0; round < 600_000; round++) {
  hashes = batchHash4UintArray64s(hashes.map((h, i) => Buffer.concat([h, hashes[(i + 1) % 4]])));
}
console.log(Buffer.from(digest(Buffer.concat(hashes))).toString('hex'));
