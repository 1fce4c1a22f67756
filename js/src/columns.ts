import type { NumberArray } from "./types.js";
import * as wire from "./wire.js";

/** An Arrow bitmap, from one of its bits on. */
export interface Bits {
  bytes: Uint8Array;
  offset: number;
}

/** Returns a bit of a bitmap. Where there is no bitmap, every bit is set. */
export function isSet(bits: Bits | undefined, index: number): boolean {
  if (bits === undefined) return true;
  const bit = bits.offset + index;
  return (((bits.bytes[bit >>> 3] as number) >>> (bit & 7)) & 1) === 1;
}

export function bitsWhere(length: number, holds: (index: number) => boolean): Bits {
  const bytes = new Uint8Array((length + 7) >>> 3);
  for (let i = 0; i < length; i++) {
    if (holds(i)) bytes[i >>> 3] = (bytes[i >>> 3] as number) | (1 << (i & 7));
  }
  return { bytes, offset: 0 };
}

/** Values in Arrow's layout. */
export interface Values {
  format: number;
  /** The values, the offsets of text, or bits. */
  data: NumberArray;
  /** The first bit, if the data is bits. */
  offset?: number;
  text?: Uint8Array | undefined;
  /** They are dates, or times that state no zone, so they are in the input's own. */
  local?: boolean | undefined;
  valid?: Bits | undefined;
  /** If this is given, the other fields are a dictionary, and this says which of its entries each value is. */
  index?: NumberArray;
  indexValid?: Bits | undefined;
}

/** Some consecutive rows of a column: typed values, or anything that has to be read cell by cell. */
export interface Part {
  rows: number;
  values?: Values;
  splits?: Int32Array | BigInt64Array;
  width?: number;
  rowValid?: Bits | undefined;
  /** Without typed values, a part has an array of cells, or a function that gives each. */
  cells?: readonly unknown[];
  cell?: (row: number) => unknown;
}

/** A batch of columns. Those that are not read are never looked at. */
export interface Table {
  names: string[];
  /** If any column's type states a time zone, this has each column's, or "". */
  zones?: string[] | undefined;
  column(index: number): Part[];
  /** The number of rows, if it is known without a look at any column. */
  rows?: number;
}

/** The formats of typed arrays, by the name of their class, which is the same in every realm. */
const FORMATS = new Map(wire.FORMAT_ARRAYS.slice(0, wire.FORMAT_BITS).map(({ name }, format) => [name, format]));
FORMATS.set("Uint8ClampedArray", wire.FORMAT_UINT8);

export const formatOf = (array: unknown): number | undefined =>
  ArrayBuffer.isView(array) ? FORMATS.get((array as Uint8Array)[Symbol.toStringTag]) : undefined;
