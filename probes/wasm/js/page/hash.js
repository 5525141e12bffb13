// hash_memory of core/recording/host_log.h, on halves of 32 bits, since BigInts are slow.

/**
 * The upper half of the product of two unsigned numbers.
 * @param {number} a
 * @param {number} b
 */
function upperHalf(a, b) {
  // The error of a double is far below 2 ** 31 here.
  return Math.round((a * b - (Math.imul(a, b) >>> 0)) / 2 ** 32);
}

/**
 * @param {ArrayBuffer} buffer
 * @param {number} usedBytes
 */
export function hash(buffer, usedBytes) {
  const halves = new Uint32Array(buffer, 0, Math.min(usedBytes, buffer.byteLength) / 4);
  let low = 0;
  let high = 0;
  for (let index = 0; index < halves.length; index += 2) {
    const wordLow = halves[index];
    const wordHigh = halves[index + 1];
    if ((wordLow | wordHigh) === 0) continue;
    const end = index * 4 + 8;
    const endLow = end >>> 0;
    const keyLow = (Math.imul(endLow, 0x7f4a7c15) | 1) >>> 0;
    const keyHigh =
      upperHalf(endLow, 0x7f4a7c15) + Math.imul(endLow, 0x9e3779b9) + Math.imul(end / 2 ** 32, 0x7f4a7c15);
    const termHigh =
      (upperHalf(wordLow, keyLow) + Math.imul(wordLow, keyHigh) + Math.imul(wordHigh, keyLow)) >>> 0;
    low += (Math.imul(wordLow, keyLow) ^ termHigh) >>> 0;
    high = (high + termHigh + (low >= 2 ** 32 ? 1 : 0)) >>> 0;
    low >>>= 0;
  }
  return BigInt.asUintN(64, ((BigInt(high) << 32n) + BigInt(low)) * 0xd6e8feb86659fd93n);
}
