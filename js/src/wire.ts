export * from "./protocol.js";

/** The class of array that holds each format. Bits are in bytes, and text has offsets. */
export const FORMAT_ARRAYS = [
  ...[Uint8Array, Uint8Array, Int8Array, Int16Array, Int32Array, BigInt64Array, Uint8Array, Uint16Array, Uint32Array, BigUint64Array],
  ...[Float32Array, Float64Array, Uint8Array, Int32Array, Int32Array, BigInt64Array, BigInt64Array, BigInt64Array, BigInt64Array],
];

export const align = (bytes: number): number => (bytes + 7) & ~7;
