// The arrays of apache-arrow and flechette. They are read by their shape, so that neither library is a dependency.

import type { Bits } from "./columns.js";
import type { NumberArray } from "./types.js";

/** Arrow's ids of types. */
export const TYPE = {
  dictionary: -1,
  null: 1,
  int: 2,
  float: 3,
  binary: 4,
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  list: 12,
  struct: 13,
  union: 14,
  fixedSizeBinary: 15,
  fixedSizeList: 16,
  map: 17,
  duration: 18,
  largeBinary: 19,
  largeUtf8: 20,
  largeList: 21,
  runEndEncoded: 22,
  binaryView: 23,
  utf8View: 24,
  listView: 25,
  largeListView: 26,
} as const;

export interface Type {
  typeId: number;
  unit?: number;
  precision?: number;
  scale?: number;
  timezone?: string | null;
  /** The type of a dictionary's entries. */
  dictionary?: Type;
  bitWidth?: number;
  /** A fixed size is listSize or byteWidth in apache-arrow, and stride in flechette. */
  listSize?: number;
  byteWidth?: number;
  stride?: number;
  children?: Field[] | null;
}

export interface Field {
  name: string;
  type?: Type | undefined;
}

export type Offsets = Int32Array | BigInt64Array;

/** A Data of apache-arrow or a Batch of flechette. Where the two name a buffer differently, both names are here. */
export interface Data {
  type: Type;
  length: number;
  /** When apache-arrow slices an array, it slices the values and offsets. For bitmaps it keeps this offset instead. */
  offset?: number | undefined;
  nullCount: number;
  nullBitmap?: Uint8Array | undefined;
  validity?: Uint8Array | undefined;
  values: NumberArray;
  valueOffsets?: Offsets | undefined;
  offsets?: Offsets | undefined;
  variadicBuffers?: Uint8Array[] | undefined;
  data?: Uint8Array[] | undefined;
  children: Data[];
  dictionary?: Vector | undefined;
}

/** A column, or a dictionary, in one or more arrays. */
export interface Vector {
  data: Data[];
}

export const isList = ({ typeId }: Type): boolean => typeId === TYPE.list || typeId === TYPE.largeList || typeId === TYPE.fixedSizeList;

/** Returns the time zone that a type, or that of its items, states. */
export function zoneOf(type: Type | undefined): string {
  if (type === undefined) return "";
  if (type.typeId === TYPE.timestamp) return type.timezone ?? "";
  if (type.typeId === TYPE.dictionary) return zoneOf(type.dictionary);
  return isList(type) ? zoneOf(type.children?.[0]?.type) : "";
}

export const fixedSizeOf = (type: Type): number => type.listSize ?? type.byteWidth ?? type.stride ?? 0;

/** Returns where each list, map or string of an array starts, and where the last one ends. */
export function offsetsOf(data: Data): Offsets {
  const { typeId } = data.type;
  if (typeId !== TYPE.fixedSizeList && typeId !== TYPE.fixedSizeBinary) return (data.valueOffsets ?? data.offsets) as Offsets;
  const size = fixedSizeOf(data.type);
  return Int32Array.from({ length: data.length + 1 }, (_, i) => i * size);
}

/** Returns the bitmap of the values that are not null, or undefined if none is null. */
export function validityOf(data: Data): Bits | undefined {
  const bytes = data.nullBitmap ?? data.validity;
  return data.nullCount > 0 && bytes?.length ? { bytes, offset: data.offset ?? 0 } : undefined;
}

export const bytesOf = (values: NumberArray): Uint8Array => new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
