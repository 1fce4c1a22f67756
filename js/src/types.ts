/** Any typed array of numbers. */
export type NumberArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** The type of a value. In results a bool is 0 or 1, and a timestamp is microseconds since 1970. */
export type DataType = "float32" | "float64" | "int32" | "int64" | "uint64" | "bool" | "timestamp" | "string";

/** The form of an output. */
export type Layout = "dense" | "ragged" | "padded" | "coo" | "sparse";

/** A column of a batch: a value for each row, a matrix, or lists. */
export type Column =
  | ArrayLike<unknown>
  | { data: ArrayLike<unknown>; shape: readonly number[]; lengths?: ArrayLike<number | bigint>; missing?: ArrayLike<number | boolean> }
  | { values: ArrayLike<unknown>; rowSplits: ArrayLike<number | bigint>; missing?: ArrayLike<number | boolean> };

/** A Table or RecordBatch of apache-arrow, or a Table of flechette. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  readonly numRows: number;
  getChildAt(index: number): unknown;
}

/** The contents of a file, or serialized tf.Example messages. */
export interface TextBatch extends CSVOptions {
  csv?: string | Uint8Array | ArrayBuffer;
  /** Objects one after another, or one array of them. */
  jsonl?: string | Uint8Array | ArrayBuffer;
  examples?: readonly Uint8Array[];
}

/** How to read CSV. */
export interface CSVOptions {
  /** What stands between CSV cells: one character, or "spaces" for runs of them. By default it is found from the header. */
  separator?: string;
  /** The names of CSV columns, if there is no header. */
  columns?: readonly string[];
  /** The line that a CSV header is on. By default it is found. */
  headerLine?: number;
  /** Keeps the spaces around CSV cells. */
  verbatim?: boolean;
  /** What to do with a CSV row of only separators between other rows. By default it is an error. */
  emptyRows?: "keep" | "skip";
  /** With false, a quote in CSV is a plain character. With true, a quoted cell is trusted even if it seems to hold rows. */
  quoting?: boolean;
}

/** Some rows, in any form that a pipeline reads. It is never changed. */
export type Batch = readonly object[] | { readonly [name: string]: Column | undefined } | ArrowTable | TextBatch;

/**
 * An output. Which fields it has follows from its layout:
 *
 * - dense: `data`, `shape`
 * - ragged: `values`, `rowSplits`
 * - padded: `data`, `shape`, `lengths`
 * - coo: `indices` (a row and a slot for each value), `values`, `shape`
 * - sparse: `indices` (a slot for each value), `values`, `rowSplits`, `shape`
 */
export interface Feature<Values = NumberArray | (string | null)[]> {
  data: Values;
  shape: [rows: number, width: number];
  values: Values;
  rowSplits: Int32Array;
  indices: BigInt64Array;
  lengths: Int32Array;
  /** If integers or bools may be missing, this has a 1 for each value that is. */
  missing?: Uint8Array;
  /** Timestamps have this, so that they are still times when they are passed back in. */
  unit?: "us";
}

/** The outputs of a batch, by name. They are the caller's to keep. */
export type Features = Record<string, Feature>;

/** One place where a rule was broken. */
export interface Example {
  /** In the batch, from 0. */
  row: number;
  /** In a file's contents, from 1. */
  line?: number;
  value: unknown;
  found: string;
  expected: string;
}

/** One rule that one column broke. */
export interface Violation {
  column: string;
  rule: string;
  severity: "error" | "warning";
  /** Of rows. */
  count: number;
  message: string;
  hint?: string;
  /** The first five. */
  examples: Example[];
}

/** Which rules a batch broke. */
export interface Report {
  /** No rule that is an error was broken. */
  ok: boolean;
  rows: number;
  invalidRows: number;
  violations: Violation[];
}

/** A report, and for each row 1 if it is valid. */
export interface Validation extends Report {
  valid: Uint8Array;
}

/** The sizes past which work is refused. */
export interface Limits {
  specBytes?: number;
  recordBytes?: number;
  columns?: number;
  idsPerRow?: number;
  outputBytes?: number;
}

/** An input, feature or output. Its type is not known until it is fitted. */
export interface NodeInfo {
  name: string;
  type?: DataType;
  list?: boolean;
  /** The values of a row, unless it is a list. */
  width?: number;
  /** How many ids there are, if its values are ids. It is a string past 2^53. */
  buckets?: number | string;
}

/** What a pipeline takes and gives. */
export interface Description {
  /** Covers the pipeline's meaning and not its formatting. */
  fingerprint: string;
  /** A second fingerprint, of the computation alone. A changed warning or description leaves it as it was. */
  computation: string;
  fitted: boolean;
  unfitted: string[];
  inputs: (NodeInfo & { column: string; required: boolean; training: boolean; default?: unknown })[];
  features: (NodeInfo & { op: string; inputs: string[] })[];
  /** `slots` names each slot, and `dataSpec` gives their layout in tensor_forest's text form. */
  outputs: (NodeInfo & { from: string; training: boolean; layout?: Layout; slots?: string[]; dataSpec?: string })[];
}

/** What a call would do with each input and feature. */
export interface Plan {
  fingerprint: string;
  nodes: {
    name: string;
    op?: string;
    type?: string;
    status: "read" | "computed" | "supplied" | "twin" | "unfitted" | "skipped";
    /** The feature whose result a twin shares. */
    twinOf?: string;
    /** It depends on the context alone, and is computed once. */
    context: boolean;
    inputs: string[];
    usedBy: string[];
    outputs: string[];
  }[];
}
