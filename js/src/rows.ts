import { type CellWriter, CHUNK_BYTES, ITEM_BYTES } from "./cells.js";
import { dataError, kindOf } from "./errors.js";
import type { Instance } from "./instance.js";
import { isForm, keysOf, memberOf } from "./members.js";
import * as wire from "./wire.js";

export type Row = Record<string, unknown>;

/** Stands for the column of a key that is not read. */
const IGNORED = -1;
/** What `write` returns on meeting a key that the core has not been asked about. */
export const UNKNOWN_KEY = -2;

/** The core may read a column of this name. It gets the keys of each row that has none of the other columns. */
const KEYS_COLUMN = "\0keys";

/** Objects that are passed in place of a row by mistake. Their members, such as a response's `status`, are never data. */
const NOT_ROWS = new Set(["Response", "Request", "Blob", "File", "ReadableStream", "Set", "Date", "ArrayBuffer", "Error", "URL", "String"]);

/** How many keys that are not read are remembered. Rows can have any number of them. */
const MOST_IGNORED = 10_000;

/** Writes row objects as cells, for one selection of keys. The core decides which keys those are. */
export class RowWriter {
  private readonly columns = new Map<string, number>();
  /**
   * The keys of the last row, and their columns. Most rows have the same keys, in the same order.
   * There is always one more than any row has had, which spares the loop a test of the length.
   */
  private readonly order: string[] = [KEYS_COLUMN];
  private readonly orderColumns: number[] = [IGNORED];
  private readonly keysColumn: number;
  /** The number of columns that a row's own keys can fill. */
  private readonly keyCount: number;

  /** The core reads some keys, and has been told of others, which it may not read. */
  constructor(
    private readonly reads: readonly string[],
    private readonly selected: readonly string[],
  ) {
    this.keysColumn = reads.indexOf(KEYS_COLUMN);
    this.keyCount = this.keysColumn < 0 ? reads.length : reads.length - 1;
    this.forget();
  }

  private forget(): void {
    this.columns.clear();
    for (const [column, key] of this.reads.entries()) this.columns.set(key, column);
    this.columns.set(KEYS_COLUMN, IGNORED);
    this.ignore(this.selected);
  }

  /** Returns the keys of some rows that have not been met before. */
  unknownKeys(rows: readonly Row[], start: number, end: number): string[] {
    const unknown = new Set<string>();
    for (const row of rows.slice(start, end)) {
      if (typeof row !== "object" || row === null) continue;
      for (const key in row) unknown.add(key);
      if (Object.getPrototypeOf(row) === Object.prototype) continue;
      for (const key of keysOf(row)) unknown.add(key);
    }
    return [...unknown].filter((key) => !this.columns.has(key));
  }

  ignore(keys: readonly string[]): void {
    for (const key of keys) {
      if (!this.columns.has(key)) this.columns.set(key, IGNORED);
    }
  }

  /** Forgets the ignored keys if they have become too many. */
  tidy(): void {
    if (this.columns.size > this.reads.length + MOST_IGNORED) this.forget();
  }

  /**
   * Writes rows into a chunk that has been started. It returns the row that it stopped before, which is
   * `end` unless the chunk is full sooner, or else UNKNOWN_KEY.
   *
   * This is the hottest loop of the package. It walks each row with for-in, in which engines read
   * a value without looking up its key, and it writes numbers and strings itself.
   */
  write(instance: Instance, cells: CellWriter, rows: readonly Row[], start: number, end: number): number {
    const { bytes, words, floats } = instance;
    const { tagsAt, bitsAt, stride } = cells;
    const { order, orderColumns, keyCount } = this;
    const quickText = !cells.careful;
    let text = "";
    let length = 0;
    let i = 0;
    for (; i < end - start && length + ITEM_BYTES * cells.items <= CHUNK_BYTES; i++) {
      const row = rows[start + i] as Row;
      if (typeof row !== "object" || row === null) throw notARow(start + i, row === null ? "null" : typeof row);
      let place = 0;
      let found = 0;
      for (const key in row) {
        if (key !== order[place] && !this.learn(key, place)) return UNKNOWN_KEY;
        const column = orderColumns[place] as number;
        place++;
        if (column === IGNORED) continue;
        found++;
        const value = row[key];
        const cell = (Math.imul(column, stride) + i) | 0;
        if (typeof value === "number") {
          bytes[tagsAt + cell] = wire.FLOAT;
          floats[bitsAt + cell] = value;
        } else if (typeof value === "string" && quickText) {
          bytes[tagsAt + cell] = wire.STRING;
          const word = (bitsAt + cell) << 1;
          words[word] = length;
          length = (length + value.length) | 0;
          words[word | 1] = length;
          text += value;
        } else if (value === null) {
          bytes[tagsAt + cell] = wire.NULL;
        } else if (value === undefined) {
          found--;
        } else {
          cells.text = text;
          cells.set(cell, value);
          text = cells.text;
          length = text.length;
        }
      }
      if (found === 0 || (found < keyCount && Object.getPrototypeOf(row) !== Object.prototype)) {
        cells.text = text;
        if (!this.writeUnusual(cells, row, start + i, i)) return UNKNOWN_KEY;
        text = cells.text;
        length = text.length;
      }
    }
    cells.text = text;
    if (start + i < end) cells.cut(i);
    return start + i;
  }

  /** Notes the key that a row has at a place. It returns false if the key has not been met before. */
  private learn(key: string, place: number): boolean {
    const column = this.columns.get(key);
    if (column === undefined) return false;
    this.order[place] = key;
    this.orderColumns[place] = column;
    if (place + 1 === this.order.length) {
      this.order.push(KEYS_COLUMN);
      this.orderColumns.push(IGNORED);
    }
    return true;
  }

  /**
   * Writes a row again whose keys for-in may not have shown, such as a Map, a form or an instance with
   * getters, or one that had none of the columns. It returns false at a key that has not been met before.
   */
  private writeUnusual(cells: CellWriter, row: Row, index: number, place: number): boolean {
    if (Array.isArray(row)) throw notARow(index, "an array");
    if (typeof row.then === "function") throw notARow(index, "a Promise");
    const kind = kindOf(row);
    const isRow = !NOT_ROWS.has(kind) && !ArrayBuffer.isView(row);
    if (!isRow || isForm(row)) {
      for (let column = 0; column < this.reads.length; column++) cells.set(column * cells.stride + place, undefined);
    }
    const strangers = isRow ? [] : [`(a ${kind})`];
    let found = 0;
    for (const key of isRow ? keysOf(row) : []) {
      const column = this.columns.get(key);
      if (column === undefined) return false;
      if (column === IGNORED) {
        strangers.push(key);
        continue;
      }
      const value = memberOf(row, key);
      cells.set(column * cells.stride + place, value);
      if (value !== undefined) found++;
    }
    if (found === 0 && strangers.length > 0 && this.keysColumn >= 0) cells.set(this.keysColumn * cells.stride + place, strangers);
    return true;
  }
}

const notARow = (index: number, found: string) => dataError(`row ${index} is ${found}, expected an object`);
