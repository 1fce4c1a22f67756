// The layout of what crosses the module's boundary. Go has the same constants in internal/wire and core/batch.

export const INTERFACE_VERSION = 1;

/** The words of a result. An address and a length follow for each buffer. */
export const RESULT_FLAGS = 0;
export const RESULT_USED = 1;
export const RESULT_ROWS = 2;
export const RESULT_REPLY = 3;
export const RESULT_BUFFERS = 5;
export const RESULT_WORDS = 6;

/** The flags of a result. */
export const FAILED = 1;
export const DONE = 2;
export const REPLANNED = 4;

/** Where in a batch a feed falls. */
export const BEGIN = 1;
export const END = 2;
export const CONTEXT = 4;
export const COUNT = 8;

/** The words of a chunk's head. From TAGS on, each is a place in the inbox and a length in bytes. */
export const CHUNK_ROWS = 0;
export const CHUNK_STRIDE = 1;
export const CHUNK_SOURCES = 2;
export const CHUNK_TAGS = 4;
export const CHUNK_BITS = 6;
export const CHUNK_TEXT = 8;
export const CHUNK_ITEM_TAGS = 10;
export const CHUNK_ITEM_BITS = 12;
export const CHUNK_WORDS = 14;

/** The words of a source. From DATA on, each is a place and a length. */
export const SOURCE_FORMAT = 0;
export const SOURCE_OFFSET = 1;
export const SOURCE_WIDTH = 2;
export const SOURCE_VALID_OFFSET = 3;
export const SOURCE_ROW_VALID_OFFSET = 4;
export const SOURCE_DATA = 5;
export const SOURCE_TEXT = 7;
export const SOURCE_VALID = 9;
export const SOURCE_INDEX = 11;
export const SOURCE_SPLITS = 13;
export const SOURCE_ROW_VALID = 15;
export const SOURCE_WORDS = 17;

/** The tags of cells. */
export const ABSENT = 0;
export const NULL = 1;
export const FLOAT = 2;
export const STRING = 4;
export const INT = 5;
export const BOOL = 7;
export const TIME = 8;
export const NUMERAL = 10;
export const LIST = 11;
export const OBJECT = 12;
export const OTHER = 13;

/** The formats of sources. */
export const FORMAT_NULLS = 1;
export const FORMAT_INT32 = 4;
export const FORMAT_INT64 = 5;
export const FORMAT_BYTES = 6;
export const FORMAT_FLOAT32 = 10;
export const FORMAT_FLOAT64 = 11;
export const FORMAT_BITS = 12;
export const FORMAT_TEXT = 13;
export const FORMAT_DAYS = 14;
export const FORMAT_SECONDS = 15;
export const FORMAT_MICROS = 17;
export const FORMAT_NANOS = 18;

/** The class of array that holds each format. Bits are in bytes, and text has offsets. */
export const FORMAT_ARRAYS = [
  ...[Uint8Array, Uint8Array, Int8Array, Int16Array, Int32Array, BigInt64Array, Uint8Array, Uint16Array, Uint32Array, BigUint64Array],
  ...[Float32Array, Float64Array, Uint8Array, Int32Array, Int32Array, BigInt64Array, BigInt64Array, BigInt64Array, BigInt64Array],
];

/** Bytes that follow text, so that the strings at its end can be read as whole words too. */
export const TEXT_SLACK = 24;

export const align = (bytes: number): number => (bytes + 7) & ~7;
