import type * as protocol from "./protocol.js";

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
export type DataType = protocol.OutputLayout["type"];

/** The form of an output. */
export type Layout = protocol.OutputLayout["layout"];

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
export interface CSVOptions extends Pick<protocol.TextOptions, "separator" | "headerLine" | "verbatim" | "emptyRows" | "quoting"> {
  /** The names of the columns, if there is no header. */
  columns?: readonly string[];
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

export type {
  Change,
  ColumnDrift,
  ColumnSummary,
  Difference,
  Distribution,
  Drift,
  DriftBin,
  DriftCheck,
  Example,
  Limits,
  Movement,
  NodeInfo,
  Note,
  Plan,
  Report,
  SavedStatistics,
  Verification,
  Violation,
} from "./protocol.js";

/** The figures of some rows, without the state that merging and drift read. */
export type Summary = Omit<protocol.SavedStatistics, "skewless_statistics" | "state">;

/** A distance between two samples, from 0 to 1, and its verdict. */
export type DriftMeasure = Omit<protocol.DriftCheck, "bins">;

/** A report, and for each row 1 if it is valid. */
export interface Validation extends protocol.Report {
  valid: Uint8Array;
}

type NodeWith<Keys extends keyof protocol.NodeInfo> = protocol.NodeInfo & Required<Pick<protocol.NodeInfo, Keys>>;

/** What a pipeline takes and gives. */
export interface Description extends protocol.Description {
  inputs: NodeWith<"column" | "required" | "training">[];
  features: NodeWith<"op" | "inputs">[];
  outputs: NodeWith<"from" | "training">[];
}
