// Presents a table of apache-arrow or flechette as a batch of columns.

import { readerOf } from "./arrow-cells.js";
import { type Data, type Field, fixedSizeOf, isList, offsetsOf, TYPE, type Vector, validityOf, zoneOf } from "./arrow-data.js";
import { type Leaf, leafOf, leavesOf } from "./arrow-paths.js";
import { valuesOf } from "./arrow-values.js";
import type { Part, Table, Values } from "./columns.js";
import type { ArrowTable } from "./types.js";
import * as wire from "./wire.js";

/** A dictionary goes whole with each chunk, so one of more bytes than this is read cell by cell. */
const LARGEST_DICTIONARY = 16 << 10;

export const isArrowTable = (batch: object): batch is ArrowTable => typeof (batch as ArrowTable).getChildAt === "function";

export function arrowTable(table: ArrowTable): Table {
  // apache-arrow builds a vector on each request, which takes longer than a few rows do. A table of one batch needs none.
  const { batches } = table as { batches?: { data: Data }[] };
  const onlyBatch = batches?.length === 1 ? batches[0]?.data : undefined;
  const rows = onlyBatch?.length ?? table.numRows;
  const arraysOf = (column: number) => (onlyBatch ? [onlyBatch.children[column] as Data] : (table.getChildAt(column) as Vector).data);

  const { names, zones, leaves } = outlineOf(table.schema);
  const column = (index: number) => {
    const { name, column: top, steps } = leaves[index] as Leaf;
    return arraysOf(top).map((data) => partOf(steps.length === 0 ? data : leafOf(data, steps), name));
  };
  return { names, zones, rows, column };
}

type Outline = Pick<Table, "names" | "zones"> & { leaves: Leaf[] };

/** Looking through a schema takes longer than a row does, and the batches of one stream share theirs. */
const outlines = new WeakMap<object, Outline>();

function outlineOf(schema: ArrowTable["schema"]): Outline {
  let outline = outlines.get(schema);
  if (outline === undefined) {
    const leaves = leavesOf(schema.fields as readonly Field[]);
    const zones = leaves.map(({ type }) => zoneOf(type));
    outline = { leaves, names: leaves.map(({ name }) => name), zones: zones.some(Boolean) ? zones : undefined };
    outlines.set(schema, outline);
  }
  return outline;
}

function partOf(data: Data, name: string): Part {
  const rows = data.length;
  if (rows === 0) return { rows };
  const isOfLists = isList(data.type);
  const items = isOfLists ? (data.children[0] as Data) : data;
  const values = items.type.typeId === TYPE.dictionary ? dictionaryOf(items) : valuesOf(items);
  if (!values) return { rows, cell: readerOf(data, name) };
  if (!isOfLists) return { rows, values };
  const rowValid = validityOf(data);
  const width = data.type.typeId === TYPE.fixedSizeList ? fixedSizeOf(data.type) : 0;
  return width > 0 ? { rows, values, rowValid, width } : { rows, values, rowValid, splits: offsetsOf(data) };
}

/** Returns a dictionary with its indexes, or undefined if it is better read cell by cell. */
function dictionaryOf(data: Data): Values | undefined {
  const [only, another] = data.dictionary?.data ?? [];
  const entries = only && !another ? valuesOf(only) : undefined;
  if (!only || !entries || entries.format === wire.FORMAT_BITS) return undefined;
  if (only.length === 0 || entries.format === wire.FORMAT_NULLS) return { format: wire.FORMAT_NULLS, data: data.values };
  const used = entries.data.subarray(0, only.length + (entries.text ? 1 : 0));
  const { typeId } = only.type;
  // Bytes that may not be UTF-8 would not survive as a string.
  const survivesAsCells = !entries.text || typeId === TYPE.utf8 || typeId === TYPE.largeUtf8 || typeId === TYPE.utf8View;
  if (survivesAsCells && used.byteLength + (entries.text?.length ?? 0) > LARGEST_DICTIONARY) return undefined;
  const { format, text, valid, local } = entries;
  return { format, data: used, text, valid, local, index: data.values, indexValid: validityOf(data) };
}
