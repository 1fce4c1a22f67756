// Makes a batch of one row from a row of a file and what has been typed over it.
import { dsvFormat } from "d3-dsv";
import type { Batch } from "../../../../js/src/index.js";
import type { Input, Sheet } from "../model.js";
import { columnFinder } from "../names.js";
import { parsed } from "../pipeline-text.js";

const RUNS_OF_SPACES = "\xff";

/** The row goes in the form that its file has, so that the core reads each cell as it does in the file. */
export function batchOfRow(inputs: Input[], sheet: Sheet | undefined, edits: [column: string, text: string][]): Batch {
  const [row] = sheet?.rows ?? [];
  const columns = sheet?.columns ?? [];
  const isCSV = row !== undefined && row.json === undefined;
  const cells = new Map(columns.map((column, j) => [column, (isCSV ? row.cells[j] : row?.json?.[j]) ?? undefined]));
  const find = columnFinder(columns);
  for (const [column, text] of edits) {
    // A key that is spelled with the dots wins over a path, so the object that holds the path stays as it is.
    const key = /\.|\[\]/.test(column) ? column : (find(column) ?? column);
    const isNested =
      /^\s*[[{]/.test(text) && parsed(text) !== undefined && inputs.some((input) => input.column === column && input.width !== 1);
    cells.set(key, isCSV || isNested ? text : JSON.stringify(text || null));
  }
  if (isCSV) {
    // The separator is a part of what tells the core whether commas are decimal ones. Runs of spaces have no one character.
    const separator = sheet?.separator === RUNS_OF_SPACES ? "\t" : (sheet?.separator ?? ",");
    const line = dsvFormat(separator).formatRow([...cells.values()].map((cell) => cell ?? ""));
    return { csv: `${line || '""'}\n`, columns: [...cells.keys()], separator, verbatim: true };
  }
  const members = [...cells].filter(([, json]) => json !== undefined).map(([key, json]) => `${JSON.stringify(key)}: ${json}`);
  return { jsonl: `{${members.join(", ")}}` };
}
