import { kindOf, SkewlessError } from "./errors.js";
import { encoder, type Instance } from "./instance.js";
import { isForm, membersOf } from "./members.js";
import { byteOffsets, utf8Length } from "./utf8.js";
import * as wire from "./wire.js";

/** How deep lists and objects are followed. Anything deeper is a value of no type. */
const DEEPEST = 32;

/** A chunk ends after the row that takes its text and items past about this size, so that the module's memory stays small. */
export const CHUNK_BYTES = 256 << 10;
/** An item has a tag of one byte, and eight bytes of bits. */
export const ITEM_BYTES = 9;

/** A time that is finer than a Date can be. */
export class Instant {
  readonly microseconds: bigint;

  /** It rounds down, and a time too far away to count becomes the nearest that can be, as in the core. */
  constructor(nanoseconds: bigint) {
    const microseconds = nanoseconds / 1000n - (nanoseconds % 1000n < 0n ? 1n : 0n);
    const nearest = microseconds < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
    this.microseconds = microseconds === BigInt.asIntN(64, microseconds) ? microseconds : nearest;
  }
}

/** The 64 bits of the value that was last described, seen as a float, as two words and as an integer. */
const scratch = new Float64Array(1);
const scratchWords = new Uint32Array(scratch.buffer);
const scratchBig = new BigInt64Array(scratch.buffer);

/**
 * Writes loosely typed values into the inbox as one chunk of cells. It decides nothing: each value
 * goes with a tag for its JavaScript type, and the core judges it.
 *
 * All the chunk's strings are joined and encoded at once, which is far quicker than one by one.
 */
export class CellWriter {
  /** Where the cells are in the instance's `bytes` and `floats`. */
  tagsAt = 0;
  bitsAt = 0;
  /** Column j starts at cell j * stride. */
  stride = 0;
  /** The strings so far. A string's cell holds its range in this, until `finish` turns that into bytes. */
  text = "";
  /** Set once joining has made a pair of two lone surrogates. The chunk is then written again, with each string mended first. */
  careful = false;

  /** The number of items of lists and objects so far. */
  items = 0;

  private count = 0;
  private itemTags = new Uint8Array(FIRST_ITEMS);
  private itemWords = new Uint32Array(2 * FIRST_ITEMS);
  /** The lists and objects that are being written, from the outermost in. */
  private readonly ancestors: object[] = [];
  private textView: Uint8Array = new Uint8Array();

  constructor(private readonly instance: Instance) {}

  /** Starts a chunk of absent cells, after room for that many sources. */
  start(rows: number, columns: number, sources: number): void {
    const { instance } = this;
    // With a power of two between them, the cells of a row would all compete for one set of the cache.
    const stride = rows > 0 && rows % 16 === 0 ? rows + 8 : rows;
    const count = stride * columns;
    const bits = wire.align(4 * (wire.CHUNK_WORDS + sources * wire.SOURCE_WORDS));
    const tags = bits + 8 * count;
    instance.reserve(tags + count + 8);
    const { words, inboxAt } = instance;
    const head = inboxAt >>> 2;
    words[head + wire.CHUNK_ROWS] = rows;
    words[head + wire.CHUNK_STRIDE] = stride;
    words[head + wire.CHUNK_SOURCES] = sources;
    words[head + wire.CHUNK_TAGS] = tags;
    words[head + wire.CHUNK_TAGS + 1] = count;
    words[head + wire.CHUNK_BITS] = bits;
    words[head + wire.CHUNK_BITS + 1] = 8 * count;
    this.tagsAt = inboxAt + tags;
    this.bitsAt = (inboxAt + bits) >>> 3;
    this.stride = stride;
    this.count = count;
    this.items = 0;
    this.text = "";
    // For a few cells, a loop is quicker than a call of fill.
    if (count > 128) {
      words.fill(wire.ABSENT, this.tagsAt >>> 2, (this.tagsAt + count + 3) >>> 2);
    } else {
      for (let i = 0; i < count; i += 4) words[(this.tagsAt + i) >>> 2] = wire.ABSENT;
    }
  }

  /** Whether the chunk's text and items have reached the size at which it should end. */
  get isFull(): boolean {
    return this.text.length + ITEM_BYTES * this.items > CHUNK_BYTES;
  }

  /** Ends the chunk after fewer rows than it was started with. */
  cut(rows: number): void {
    this.instance.words[(this.instance.inboxAt >>> 2) + wire.CHUNK_ROWS] = rows;
  }

  /** Writes any value as a cell. */
  set(cell: number, value: unknown): void {
    const tag = this.describe(value, 0);
    const { bytes, words } = this.instance;
    bytes[this.tagsAt + cell] = tag;
    words[2 * (this.bitsAt + cell)] = scratchWords[0] as number;
    words[2 * (this.bitsAt + cell) + 1] = scratchWords[1] as number;
  }

  /** Writes some of an array's values as the cells from `first` on. After the first value, it stops once the chunk is full. */
  setAll(first: number, values: readonly unknown[], from: number, count: number): void {
    const { bytes, words } = this.instance;
    const { tagsAt, bitsAt } = this;
    let { text } = this;
    let i = 0;
    for (let length = text.length; i < count && !this.careful; i++) {
      const value = values[from + i];
      if (typeof value !== "string") break;
      bytes[tagsAt + first + i] = wire.STRING;
      const word = (bitsAt + first + i) << 1;
      words[word] = length;
      length = (length + value.length) | 0;
      words[word | 1] = length;
      text += value;
    }
    this.text = text;
    for (; i < count && (i === 0 || !this.isFull); i++) this.set(first + i, values[from + i]);
  }

  /** Returns a value's tag, and leaves its bits in the scratch. */
  private describe(value: unknown, depth: number): number {
    switch (typeof value) {
      case "undefined":
        return wire.ABSENT;
      case "number":
        scratch[0] = value;
        return wire.FLOAT;
      case "string":
        return this.addText(wire.STRING, value);
      case "boolean":
        return span(wire.BOOL, +value, 0);
      case "bigint":
        if (value !== BigInt.asIntN(64, value)) return this.addText(wire.NUMERAL, String(value));
        scratchBig[0] = value;
        return wire.INT;
      case "object":
        return value === null ? wire.NULL : this.describeObject(value, depth);
      default:
        return this.addText(wire.OTHER, `a ${typeof value}`);
    }
  }

  private describeObject(value: object, depth: number): number {
    if (depth === DEEPEST) return this.addText(wire.OTHER, "nested too deeply");
    for (let level = 0; level < depth; level++) {
      if (this.ancestors[level] === value) return this.addText(wire.OTHER, "a value that holds itself");
    }
    this.ancestors[depth] = value;
    if (Array.isArray(value)) return this.addItems(wire.LIST, value, depth);
    if (value instanceof Instant) {
      scratchBig[0] = value.microseconds;
      return wire.TIME;
    }
    const kind = kindOf(value);
    if (kind === "Date") {
      const millis = (value as Date).getTime();
      if (Number.isNaN(millis)) return this.addText(wire.OTHER, "an invalid Date");
      scratchBig[0] = BigInt(millis) * 1000n;
      return wire.TIME;
    }
    if (kind === "Object" || isForm(value)) return this.addItems(wire.OBJECT, membersOf(value), depth);
    if (Symbol.iterator in value && kind !== "String") return this.addItems(wire.LIST, [...(value as Iterable<unknown>)], depth);
    return this.addText(wire.OTHER, `a ${kind}`);
  }

  private addText(tag: number, value: string): number {
    const start = this.text.length;
    this.text += this.careful ? value.toWellFormed() : value;
    return span(tag, start, this.text.length);
  }

  private addItems(tag: number, values: readonly unknown[], depth: number): number {
    const first = this.items;
    const end = first + values.length;
    if (end > this.itemTags.length) this.growItems(end);
    this.items = end;
    if (values.length > FEW_ITEMS && !this.careful && allStrings(values)) return this.addStrings(tag, values, first);
    for (let item = first; item < end; item++) {
      const itemTag = this.describe(values[item - first], depth + 1);
      this.itemTags[item] = itemTag;
      this.itemWords[2 * item] = scratchWords[0] as number;
      this.itemWords[2 * item + 1] = scratchWords[1] as number;
    }
    return span(tag, first, end);
  }

  /** A long list of strings is joined in one step, which leaves the collector less to do. */
  private addStrings(tag: number, values: readonly string[], first: number): number {
    const { itemTags, itemWords } = this;
    let at = this.text.length;
    for (let i = 0; i < values.length; i++) {
      itemTags[first + i] = wire.STRING;
      itemWords[2 * (first + i)] = at;
      at += (values[i] as string).length;
      itemWords[2 * (first + i) + 1] = at;
    }
    this.text += values.join("");
    return span(tag, first, first + values.length);
  }

  private growItems(size: number): void {
    if (size > MOST_ITEMS) throw new SkewlessError({ code: "limit", message: `the lists of a row have more than ${MOST_ITEMS} values` });
    const { itemTags, itemWords } = this;
    const room = Math.max(size, 2 * itemTags.length);
    this.itemTags = new Uint8Array(room);
    this.itemWords = new Uint32Array(2 * room);
    this.itemTags.set(itemTags);
    this.itemWords.set(itemWords);
  }

  private freeItems(): void {
    this.itemTags = new Uint8Array(FIRST_ITEMS);
    this.itemWords = new Uint32Array(2 * FIRST_ITEMS);
  }

  /** Writes the items and the text, and returns where in the inbox they end, or -1 if the chunk must be written again. */
  finish(): number {
    const { instance, items, text } = this;
    const itemBits = wire.align(this.tagsAt - instance.inboxAt + this.count);
    const itemTags = itemBits + 8 * items;
    const textAt = wire.align(itemTags + items);
    const tags = this.tagsAt - instance.inboxAt;
    // A unit of text takes up to three bytes. Long text is measured, so that the inbox grows no more than it must.
    const textBytes = text.length > CHUNK_BYTES ? utf8Length(text) : 3 * text.length;
    instance.reserve(textAt + textBytes + wire.TEXT_SLACK, itemBits);
    const { bytes, words, inboxAt } = instance;
    if (items > 0) {
      words.set(this.itemWords.subarray(0, 2 * items), (inboxAt + itemBits) >>> 2);
      bytes.set(this.itemTags.subarray(0, items), inboxAt + itemTags);
      this.ancestors.length = 0;
      if (this.itemTags.length > MOST_KEPT_ITEMS) this.freeItems();
    }
    let written = 0;
    if (text !== "") {
      if (this.textView.byteOffset !== inboxAt + textAt || this.textView.length !== instance.inboxSize - textAt) {
        this.textView = bytes.subarray(inboxAt + textAt, inboxAt + instance.inboxSize);
      }
      written = encoder.encodeInto(text, this.textView).written;
      this.text = "";
    }
    if (written !== text.length) {
      const offsets = byteOffsets(text);
      const whole = this.toBytes(offsets, tags, tags - 8 * this.count, this.count) && this.toBytes(offsets, itemTags, itemBits, items);
      this.careful = !whole;
      if (!whole) return -1;
    }
    const head = inboxAt >>> 2;
    words[head + wire.CHUNK_TEXT] = textAt;
    words[head + wire.CHUNK_TEXT + 1] = written + wire.TEXT_SLACK;
    words[head + wire.CHUNK_ITEM_TAGS] = itemTags;
    words[head + wire.CHUNK_ITEM_TAGS + 1] = items;
    words[head + wire.CHUNK_ITEM_BITS] = itemBits;
    words[head + wire.CHUNK_ITEM_BITS + 1] = 8 * items;
    return wire.align(textAt + written + wire.TEXT_SLACK);
  }

  /** Turns the ranges of text in some cells into ranges of bytes. It fails at one that splits a pair of surrogates. */
  private toBytes(offsets: Int32Array, tags: number, bits: number, count: number): boolean {
    const { bytes, words, inboxAt } = this.instance;
    for (let cell = 0, at = (inboxAt + bits) >>> 2; cell < count; cell++, at += 2) {
      const tag = bytes[inboxAt + tags + cell];
      if (tag !== wire.STRING && tag !== wire.NUMERAL && tag !== wire.OTHER) continue;
      const end = offsets[words[at + 1] as number] as number;
      if (end < 0) return false;
      words[at] = offsets[words[at] as number] as number;
      words[at + 1] = end;
    }
    return true;
  }
}

const FEW_ITEMS = 16;
const FIRST_ITEMS = 256;
/** Room for more items than this is given back after its chunk. */
const MOST_KEPT_ITEMS = 1 << 17;
const MOST_ITEMS = 1 << 24;

function allStrings(values: readonly unknown[]): values is string[] {
  for (const value of values) if (typeof value !== "string") return false;
  return true;
}

function span(tag: number, start: number, end: number): number {
  scratchWords[0] = start;
  scratchWords[1] = end;
  return tag;
}
