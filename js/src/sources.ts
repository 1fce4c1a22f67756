import { type CellWriter, CHUNK_BYTES } from "./cells.js";
import { type Bits, isSet, type Part, type Table, type Values } from "./columns.js";
import { dataError } from "./errors.js";
import type { Instance } from "./instance.js";
import type { NumberArray } from "./types.js";
import * as wire from "./wire.js";

/** Up to this many values are copied quicker by a loop. */
const FEW = 4;
/** An array that has no more than this many values to spare is copied whole, which is quicker than cutting it first. */
const SPARE = 64;

/** The size that a value of a list is counted at, whatever its type. */
const BYTES_A_VALUE = 4;

const SHIFTS = wire.FORMAT_ARRAYS.map((type) => Math.log2(type.BYTES_PER_ELEMENT));

/** How far a column has been written. */
interface Place {
  parts: Part[];
  part: number;
  row: number;
}

function rowsOf(parts: Part[]): number {
  let rows = 0;
  for (const part of parts) rows += part.rows;
  return rows;
}

const firstColumnOf = (table: Table): Part[] => (table.names.length > 0 ? table.column(0) : []);

/** Walks the columns that are read, a chunk at a time. */
export class ColumnWriter {
  readonly rows: number;
  private readonly columns: Place[] = [];
  private mostRows = Infinity;
  /** The word of the chunk at which the source that is being written starts. */
  private head = 0;
  /** Where in the inbox the next buffer goes. */
  private at = 0;

  constructor(
    private readonly instance: Instance,
    table: Table,
    reads: readonly number[],
  ) {
    for (const index of reads) this.columns.push({ parts: table.column(index), part: 0, row: 0 });
    this.rows = table.rows ?? rowsOf(this.columns[0]?.parts ?? firstColumnOf(table));
    for (let j = 0; j < reads.length; j++) {
      const rows = rowsOf((this.columns[j] as Place).parts);
      if (rows === this.rows) continue;
      const [name, firstName] = [reads[j], reads[0]].map((index) => JSON.stringify(table.names[index as number]));
      throw dataError(`the column ${name} has ${rows} rows, but ${firstName} has ${this.rows}`);
    }
  }

  /** Writes the next chunk, of at most that many rows, and returns how many it has. */
  write(cells: CellWriter, most: number): number {
    let rows = Math.min(most, this.mostRows);
    let hasCells = false;
    for (const column of this.columns) {
      while (rows > 0 && column.row === column.parts[column.part]?.rows) {
        column.part++;
        column.row = 0;
      }
      const part = column.parts[column.part];
      rows = Math.min(rows, (part?.rows ?? 0) - column.row);
      hasCells ||= part?.values === undefined;
    }
    const wantedRows = rows;
    while (rows > 1 && this.typedBytes(rows) > CHUNK_BYTES) rows >>= 1;
    const count = rows > 0 ? this.columns.length : 0;
    for (this.at = -1; this.at < 0; ) {
      cells.start(rows, hasCells ? count : 0, count);
      if (!hasCells || this.writeCells(cells, rows)) this.at = cells.finish();
      else rows >>= 1;
    }
    // After a chunk of heavy rows the next is tried at about its size, and later ones grow again.
    this.mostRows = rows < wantedRows ? rows + 1 : Math.ceil(1.25 * this.mostRows);
    for (let j = 0; j < count; j++) {
      const column = this.columns[j] as Place;
      this.head = wire.CHUNK_WORDS + j * wire.SOURCE_WORDS;
      this.putPart(column.parts[column.part] as Part, column.row, column.row + rows);
      column.row += rows;
    }
    return rows;
  }

  /** Returns about the size of the text and lists in the next rows of the typed columns. */
  private typedBytes(rows: number): number {
    let bytes = 0;
    for (const { parts, part, row } of this.columns) {
      const { values, splits, width } = parts[part] as Part;
      if (values === undefined || !(splits || width || values.text)) continue;
      const start = splits ? Number(splits[row]) : row * (width || 1);
      const end = splits ? Number(splits[row + rows]) : (row + rows) * (width || 1);
      if (splits || width) bytes += (end - start) * BYTES_A_VALUE;
      if (values.text && !values.index) bytes += Number(values.data[end]) - Number(values.data[start]);
    }
    return bytes;
  }

  /** Writes the next rows of the columns that have no type. It gives up and returns false if several rows overfill the chunk. */
  private writeCells(cells: CellWriter, rows: number): boolean {
    for (let j = 0; j < this.columns.length && rows > 0; j++) {
      const { parts, part, row } = this.columns[j] as Place;
      const { cell, cells: array } = parts[part] as Part;
      const first = j * cells.stride;
      if (array) cells.setAll(first, array, row, rows);
      for (let i = 0; cell && i < rows && (i === 0 || !cells.isFull); i++) cells.set(first + i, cell(row + i));
      if (rows > 1 && cells.isFull) return false;
    }
    return true;
  }

  private setWord(word: number, value: number): void {
    this.instance.words[(this.instance.inboxAt >>> 2) + this.head + word] = value;
  }

  /** Makes room for a buffer of the source, and returns its address. */
  private room(word: number, size: number): number {
    const { instance, at } = this;
    instance.reserve(at + size + 8 * SPARE, at);
    this.setWord(word, at);
    this.setWord(word + 1, size);
    this.at = wire.align(at + size);
    return instance.inboxAt + at;
  }

  private put(word: number, format: number, array: NumberArray, start: number, end: number, slack = 0): void {
    const { length } = array;
    if (start < 0 || end < start || end > length) throw dataError("a column's buffers are shorter than its offsets say");
    const shift = SHIFTS[format] as number;
    const to = this.room(word, (end - start) * (1 << shift) + slack) >>> shift;
    const memory = this.instance.viewFor(format) as Float32Array;
    const from = array as Float32Array;
    if (end - start <= FEW) {
      for (let i = start; i < end; i++) memory[to + i - start] = from[i] as number;
      return;
    }
    const copiesWhole = start === 0 && length - end <= SPARE;
    memory.set(copiesWhole ? from : from.subarray(start, end), to);
  }

  /** Writes offsets. Those of 64 bits are narrowed. */
  private putOffsets(word: number, offsets: NumberArray, start: number, end: number): void {
    if (typeof offsets[start] !== "bigint") {
      this.put(word, wire.FORMAT_INT32, offsets, start, end + 1);
      return;
    }
    const to = this.room(word, 4 * (end + 1 - start)) >>> 2;
    for (let i = start; i <= end; i++) this.instance.words[to + i - start] = Number(offsets[i]) - Number(offsets[start]);
  }

  private putBits(word: number, offsetWord: number, bits: Bits | undefined, start: number, end: number): void {
    if (!bits) return;
    this.put(word, wire.FORMAT_BITS, bits.bytes, (bits.offset + start) >>> 3, (bits.offset + end + 7) >>> 3);
    this.setWord(offsetWord, (bits.offset + start) & 7);
  }

  private putPart({ values, splits, width, rowValid }: Part, firstRow: number, endRow: number): void {
    const { words, inboxAt } = this.instance;
    for (let word = (inboxAt >>> 2) + this.head, end = word + wire.SOURCE_WORDS; word < end; word++) words[word] = 0;
    if (!values) return;
    this.putBits(wire.SOURCE_ROW_VALID, wire.SOURCE_ROW_VALID_OFFSET, rowValid, firstRow, endRow);
    this.setWord(wire.SOURCE_WIDTH, width ?? 0);
    this.setWord(wire.SOURCE_FORMAT, values.format);
    if (values.local) this.setWord(wire.SOURCE_LOCAL, 1);
    const perRow = width || 1;
    let start = splits ? Number(splits[firstRow]) : firstRow * perRow;
    let end = splits ? Number(splits[endRow]) : endRow * perRow;
    if (splits) this.putOffsets(wire.SOURCE_SPLITS, splits, firstRow, endRow);
    if (values.index) {
      this.putIndex(values, values.index, start, end);
      start = 0;
      end = values.data.length - (values.text ? 1 : 0);
    }
    if (values.format === wire.FORMAT_NULLS || start === end) {
      this.setWord(wire.SOURCE_FORMAT, wire.FORMAT_NULLS);
      return;
    }
    this.putBits(wire.SOURCE_VALID, wire.SOURCE_VALID_OFFSET, values.valid, start, end);
    if (values.format === wire.FORMAT_BITS) {
      this.putBits(wire.SOURCE_DATA, wire.SOURCE_OFFSET, { bytes: values.data as Uint8Array, offset: values.offset ?? 0 }, start, end);
    } else if (values.text) {
      this.putOffsets(wire.SOURCE_DATA, values.data, start, end);
      this.put(wire.SOURCE_TEXT, wire.FORMAT_UINT8, values.text, Number(values.data[start]), Number(values.data[end]), wire.TEXT_SLACK);
    } else {
      this.put(wire.SOURCE_DATA, values.format, values.data, start, end);
    }
  }

  /** Writes a dictionary's indexes, with -1 for null. */
  private putIndex({ indexValid }: Values, index: NumberArray, start: number, end: number): void {
    const to = this.room(wire.SOURCE_INDEX, 4 * (end - start)) >>> 2;
    const { words } = this.instance;
    if (index.BYTES_PER_ELEMENT < 8) {
      words.set(index.subarray(start, end) as Int32Array, to);
    } else {
      for (let i = start; i < end; i++) words[to + i - start] = Number(index[i]);
    }
    if (indexValid === undefined) return;
    for (let i = start; i < end; i++) {
      if (!isSet(indexValid, i)) words[to + i - start] = -1;
    }
  }
}
