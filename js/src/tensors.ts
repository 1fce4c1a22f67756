import { TYPE } from "./arrow-data.js";
import { whole } from "./dataspec.js";
import { opened } from "./envelope.js";
import { checkOptions, usageError } from "./errors.js";
import { requestOf, type TransformOptions } from "./options.js";
import type { Pipeline } from "./pipeline.js";
import type { Results } from "./results.js";
import type { Row } from "./rows.js";
import type { Batch, Feature, Layout, NumberArray } from "./types.js";

interface Checked<Values> {
  shape: number[];
  values: Values;
}

/** The lists of a checked batch. */
export interface CheckedLists {
  dense_float: Checked<Float32Array>[];
  sparse_float_indices: Checked<BigInt64Array>[];
  sparse_float_values: Checked<Float32Array>[];
  sparse_float_shapes: Checked<BigInt64Array>[];
  sparse_int_indices: Checked<BigInt64Array>[];
  sparse_int_values: Checked<BigInt64Array>[];
  sparse_int_shapes: Checked<BigInt64Array>[];
}

export const KINDS = ["dense_float", "sparse_float", "sparse_int"] as const;
type SparseKind = "sparse_float" | "sparse_int";

/** The names of the features of each kind. */
export type TensorNames = Record<(typeof KINDS)[number], readonly string[]>;

/** One row: the value of each dense feature, and the entries of each sparse one. */
export interface TensorExample {
  dense_float: number[];
  sparse_float: [column: number, value: number][][];
  sparse_int: [column: number, value: bigint][][];
}

const arrowValues = (values: NumberArray, typeId: number) => ({ type: { typeId }, length: values.length, nullCount: 0, values });

/**
 * A checked batch, which a pipeline or a collector takes as it is. It shares the typed arrays
 * that it was given, so do not change them while it is in use.
 */
export class Tensors {
  /** If invalid rows were skipped to make this batch, the indexes of the others. */
  declare kept?: Int32Array;

  /** @internal */
  constructor(
    readonly batchSize: number,
    readonly lists: CheckedLists,
    readonly names: TensorNames,
  ) {}

  /** Iterates the rows from `start` up to `end`. */
  examples(start = 0, end: number = this.batchSize): IterableIterator<TensorExample> {
    if (whole(start, "start") < 0 || start > whole(end, "end") || end > this.batchSize) {
      throw usageError(`the rows from ${start} up to ${end} are not a range within the batch's ${this.batchSize} rows`);
    }
    return examplesOf(this.lists, start, end);
  }

  // To whatever reads batches, it is an Arrow table. A dense feature is a column of floats. A sparse
  // one is a list of each row's values and a second list, NAME.columns, of their columns.

  get numRows(): number {
    return this.batchSize;
  }

  get schema(): { fields: { name: string }[] } {
    const { dense_float, sparse_float, sparse_int } = this.names;
    const names = [...dense_float, ...[...sparse_float, ...sparse_int].flatMap((name) => [name, `${name}.columns`])];
    return { fields: names.map((name) => ({ name })) };
  }

  getChildAt(index: number): unknown {
    const { lists, batchSize } = this;
    const dense = lists.dense_float[index];
    if (dense) return { data: [arrowValues(dense.values, TYPE.float)] };
    const place = index - lists.dense_float.length;
    const floats = lists.sparse_float_values.length;
    const [kind, feature]: [SparseKind, number] =
      place >> 1 < floats ? ["sparse_float", place >> 1] : ["sparse_int", (place >> 1) - floats];
    const { values: pairs } = lists[`${kind}_indices`][feature] as Checked<BigInt64Array>;
    const { values } = lists[`${kind}_values`][feature] as Checked<NumberArray>;
    const columns = () => BigInt64Array.from({ length: values.length }, (_, i) => pairs[2 * i + 1] as bigint);
    const items = place % 2 === 1 ? arrowValues(columns(), TYPE.int) : arrowValues(values, kind === "sparse_int" ? TYPE.int : TYPE.float);
    return {
      data: [{ type: { typeId: TYPE.list }, length: batchSize, nullCount: 0, offsets: rowSplits(pairs, batchSize), children: [items] }],
    };
  }
}

/** Views pairs of indices so that entry i's row, which a check has shown to fit 32 bits, is at 4 * i. */
const rowsOf = (pairs: BigInt64Array): Int32Array => new Int32Array(pairs.buffer, pairs.byteOffset, 2 * pairs.length);

function rowSplits(pairs: BigInt64Array, batchSize: number): Int32Array {
  const rows = rowsOf(pairs);
  const splits = new Int32Array(batchSize + 1);
  let entry = 0;
  for (let row = 0; row < batchSize; row++) {
    while (4 * entry < rows.length && rows[4 * entry] === row) entry++;
    splits[row + 1] = entry;
  }
  return splits;
}

/** Returns a reader of each row's entries, for consecutive rows from `start` on. */
function entryReader<Value>(pairs: BigInt64Array, values: ArrayLike<Value>, start: number): (row: number) => [number, Value][] {
  const rows = rowsOf(pairs);
  let next = 0;
  for (let high = values.length; next < high; ) {
    const middle = (next + high) >>> 1;
    if ((rows[4 * middle] as number) < start) next = middle + 1;
    else high = middle;
  }
  return (row) => {
    const entries: [number, Value][] = [];
    for (; next < values.length && rows[4 * next] === row; next++) {
      const column = Number(pairs[2 * next + 1]);
      if (!Number.isSafeInteger(column)) {
        throw usageError(`row ${row} has an entry in column ${pairs[2 * next + 1]}, which a number would round. Read it from "lists".`);
      }
      entries.push([column, values[next] as Value]);
    }
    return entries;
  };
}

function* examplesOf(lists: CheckedLists, start: number, end: number): IterableIterator<TensorExample> {
  const pairs = (kind: SparseKind, feature: number) => (lists[`${kind}_indices`][feature] as Checked<BigInt64Array>).values;
  const floats = lists.sparse_float_values.map(({ values }, i) => entryReader(pairs("sparse_float", i), values, start));
  const ints = lists.sparse_int_values.map(({ values }, i) => entryReader(pairs("sparse_int", i), values, start));
  for (let row = start; row < end; row++) {
    yield {
      dense_float: lists.dense_float.map(({ values }) => values[row] as number),
      sparse_float: floats.map((read) => read(row)),
      sparse_int: ints.map((read) => read(row)),
    };
  }
}

/**
 * Computes a pipeline's outputs as a batch of tensors, for a tree model. Each slot of a float output is
 * a dense feature. A list of floats, or floats in the layout "sparse" or "coo", is a sparse float
 * feature. Ids and other integers are sparse int features, where a missing value has no entry.
 */
export function transformToTensors(
  pipeline: Pipeline,
  batch: Batch,
  options: Pick<TransformOptions, "outputs" | "supplied" | "context" | "envelope" | "onInvalid" | "allowMissing" | "allowInfinite"> & {
    layout?: Readonly<Record<string, Layout>>;
  } = {},
): Tensors {
  checkOptions(
    options,
    ["outputs", "supplied", "context", "envelope", "onInvalid", "allowMissing", "allowInfinite", "layout"],
    "transformToTensors",
  );
  const job = pipeline.loaded().job("transform", { ...requestOf(options, "transform"), tensors: true });
  job.run(opened(batch, options.envelope), options.context as Row | undefined);
  const results = job.results as Results;
  const kept = options.onInvalid === "skip" ? (results.marks() as Int32Array) : undefined;
  const rows = kept?.length ?? job.rows;
  const features = results.features(rows);
  const lists: CheckedLists = {
    dense_float: [],
    sparse_float_indices: [],
    sparse_float_values: [],
    sparse_float_shapes: [],
    sparse_int_indices: [],
    sparse_int_values: [],
    sparse_int_shapes: [],
  };
  const names = { dense_float: [] as string[], sparse_float: [] as string[], sparse_int: [] as string[] };
  // The core has made each output one feature of the batch, so only their shapes are left to add.
  for (const { name, type, layout } of results.layout.outputs) {
    const { data, indices, values, shape } = features[name] as Feature<NumberArray>;
    if (layout === "dense") {
      names.dense_float.push(name);
      lists.dense_float.push({ shape, values: data as Float32Array });
      continue;
    }
    const kind = type === "float32" ? "sparse_float" : "sparse_int";
    names[kind].push(name);
    lists[`${kind}_indices`].push({ shape: [values.length, 2], values: indices });
    lists[`${kind}_shapes`].push({ shape: [2], values: BigInt64Array.from(shape, BigInt) });
    (lists[`${kind}_values`] as Checked<NumberArray>[]).push({ shape: [values.length], values });
  }
  return Object.assign(new Tensors(rows, lists, names), kept && { kept });
}
