// Presents an object of columns as a batch. A column is an array, a typed array, or a result of `transform`.

import { Instant } from "./cells.js";
import { bitsWhere, formatOf, type Part, type Table, type Values } from "./columns.js";
import { dataError, type SkewlessError } from "./errors.js";
import type { NumberArray } from "./types.js";
import * as wire from "./wire.js";

/** A matrix, or lists. */
interface Shaped {
  data?: ArrayLike<unknown>;
  shape?: readonly number[];
  lengths?: ArrayLike<number | bigint>;
  values?: ArrayLike<unknown>;
  rowSplits?: ArrayLike<number | bigint>;
  indices?: unknown;
  missing?: ArrayLike<number | boolean>;
  unit?: unknown;
}

type Refuse = (problem: string) => SkewlessError;

export function objectTable(columns: Record<string, unknown>): Table {
  const names = Object.keys(columns).filter((name) => columns[name] !== undefined);
  return { names, column: (index) => [partOf(names[index] as string, columns[names[index] as string])] };
}

function partOf(name: string, column: unknown): Part {
  if (Array.isArray(column)) return { rows: column.length, cells: column };
  const format = formatOf(column);
  if (format) return { rows: (column as NumberArray).length, values: { format, data: column as NumberArray } };
  return shapedPartOf((column ?? {}) as Shaped, (problem) => dataError(`the column ${JSON.stringify(name)} ${problem}`));
}

function shapedPartOf(column: Shaped, refuse: Refuse): Part {
  const { data, shape, lengths, values, rowSplits, indices, missing, unit } = column;
  if (indices) {
    throw refuse('is sparse, which does not say whether the values left out are zeros or missing. Ask for the layout "dense" or "ragged".');
  }
  const flat = data && shape ? data : rowSplits && values;
  if (!flat) throw refuse("is not an array, a typed array, { data, shape } or { values, rowSplits }. To give one row, put it in an array.");
  if (missing && missing.length !== flat.length) throw refuse(`has ${flat.length} values, but its "missing" has ${missing.length}`);
  if (unit !== undefined && (unit !== "us" || formatOf(flat) !== wire.FORMAT_INT64)) {
    throw refuse('has a "unit", so it must be a BigInt64Array of microseconds, with the unit "us"');
  }
  if (!data || !shape) return raggedPartOf(column, flat, refuse);

  const [rows = 0, ...rest] = shape;
  const width = rest.reduce((a, b) => a * b, 1);
  if (!shape.every((size) => Number.isInteger(size) && size >= 0) || rows * width !== data.length) {
    throw refuse(`has ${data.length} values, which is not its shape of [${shape}]`);
  }
  if (lengths) {
    const sizes = Array.from(lengths, Number);
    if (sizes.length !== rows || !sizes.every((size) => Number.isInteger(size) && size >= 0 && size <= width)) {
      throw refuse(`must have ${rows} lengths, each from 0 to its width of ${width}`);
    }
    return { rows, cell: (row) => listAt(column, data, row * width, row * width + (sizes[row] as number)) };
  }
  const typed = typedValuesOf(column, data);
  if (typed && width > 0) return { rows, width: width > 1 ? width : 0, values: typed };
  if (width === 1) return { rows, cell: (row) => valueAt(column, data, row) };
  return { rows, cell: (row) => listAt(column, data, row * width, (row + 1) * width) };
}

function raggedPartOf(column: Shaped, values: ArrayLike<unknown>, refuse: Refuse): Part {
  const splits = Int32Array.from(column.rowSplits as ArrayLike<number | bigint>, Number);
  const falls = splits.some((at, i) => i > 0 && at < (splits[i - 1] as number));
  if (splits[0] !== 0 || splits.at(-1) !== values.length || falls) {
    throw refuse(`has rowSplits that do not rise from 0 to its ${values.length} values`);
  }
  const rows = splits.length - 1;
  const typed = typedValuesOf(column, values);
  if (typed) return { rows, splits, values: typed };
  return { rows, cell: (row) => listAt(column, values, splits[row] as number, splits[row + 1] as number) };
}

function typedValuesOf({ missing, unit }: Shaped, data: ArrayLike<unknown>): Values | undefined {
  const format = unit ? wire.FORMAT_MICROS : formatOf(data);
  if (!format) return undefined;
  return { format, data: data as NumberArray, valid: missing && bitsWhere(data.length, (i) => !missing[i]) };
}

function valueAt({ missing, unit }: Shaped, values: ArrayLike<unknown>, index: number): unknown {
  if (missing?.[index]) return null;
  return unit ? new Instant((values[index] as bigint) * 1000n) : values[index];
}

function listAt(column: Shaped, values: ArrayLike<unknown>, start: number, end: number): unknown[] {
  return Array.from({ length: end - start }, (_, i) => valueAt(column, values, start + i));
}
