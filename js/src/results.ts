import { usageError } from "./errors.js";
import { decoder, type Instance } from "./instance.js";
import type { OutputLayout, ResultLayout } from "./protocol.js";
import type { DataType, Feature, Features, NumberArray } from "./types.js";
import * as wire from "./wire.js";

type ArrayClass = {
  new (length: number): NumberArray;
  new (buffer: ArrayBufferLike, offset?: number, length?: number): NumberArray;
  BYTES_PER_ELEMENT: number;
  name: string;
};

const CLASSES: Record<DataType, ArrayClass> = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  timestamp: BigInt64Array,
  bool: Uint8Array,
  string: Uint8Array,
};

/** One of a session's buffers, gathered over the chunks of a batch into memory that is the caller's to keep. */
class Gathered {
  array: NumberArray | undefined;
  length = 0;
  /** The output's name if the array is the caller's own, which cannot grow. */
  lent = "";
  /** The module's memory, as this type. */
  private memory: NumberArray;

  constructor(
    readonly type: ArrayClass,
    readonly perRow: number,
  ) {
    this.memory = new type(0);
  }

  /** Appends what the module has written. Expected is the most rows that the batch is thought to have. */
  append(instance: Instance, at: number, bytes: number, expected: number): void {
    const size = this.type.BYTES_PER_ELEMENT;
    const start = at / size;
    const count = bytes / size;
    if (this.memory.length === 0) this.memory = new this.type(instance.bytes.buffer);
    if (this.array === undefined && count >= expected * this.perRow) {
      this.array = this.memory.slice(start, start + count);
    } else {
      const room = this.array?.length ?? 0;
      if (this.length + count > room) this.grow(Math.max(this.length + count, 2 * room, expected * this.perRow));
      (this.array as Float32Array).set(this.memory.subarray(start, start + count) as Float32Array, this.length);
    }
    this.length += count;
  }

  private grow(room: number): void {
    if (this.lent) throw usageError(`the array given for ${this.lent} is too short for the batch`);
    const larger = new this.type(room);
    if (this.array) (larger as Float32Array).set(this.array as Float32Array);
    this.array = larger;
  }

  /** Returns all that was gathered, in a buffer of exactly that size unless it is the caller's. */
  take(): NumberArray {
    const { array, length } = this;
    this.array = undefined;
    if (array === undefined) return new this.type(0);
    if (array.length === length) return array;
    return this.lent ? array.subarray(0, length) : array.slice(0, length);
  }
}

/** Gathers a session's buffers, and shapes them into features. */
export class Results {
  private readonly buffers: Gathered[] = [];
  /** Has the outputs' names as its own keys, so that even `__proto__` is set like any other. */
  private readonly template: Features;

  constructor(
    readonly layout: ResultLayout,
    marks: ArrayClass,
  ) {
    for (const { type, rowBytes, buffers } of layout.outputs) {
      this.buffers[buffers.values] = new Gathered(CLASSES[type], rowBytes / CLASSES[type].BYTES_PER_ELEMENT);
      for (const at of [buffers.offsets, buffers.splits, buffers.width]) {
        if (at !== undefined) this.buffers[at] = new Gathered(Int32Array, 0);
      }
      if (buffers.indices !== undefined) this.buffers[buffers.indices] = new Gathered(BigInt64Array, 0);
      if (buffers.missing !== undefined) this.buffers[buffers.missing] = new Gathered(Uint8Array, 0);
    }
    this.buffers[layout.marks] = new Gathered(marks, 1);
    this.template = Object.fromEntries(layout.outputs.map(({ name }) => [name, undefined])) as unknown as Features;
  }

  /** Starts afresh, writing some outputs into the caller's arrays. */
  start(into: Record<string, NumberArray> | undefined): void {
    for (const buffer of this.buffers) {
      buffer.array = undefined;
      buffer.length = 0;
      buffer.lent = "";
    }
    for (const name in into) {
      const output = this.layout.outputs.find((candidate) => candidate.name === name);
      if (!output || output.type === "string") throw usageError(`"into" names ${JSON.stringify(name)}, which is not an output of numbers`);
      const buffer = this.buffers[output.buffers.values] as Gathered;
      buffer.array = into[name];
      buffer.lent = name;
      if (buffer.array?.[Symbol.toStringTag] !== buffer.type.name) {
        throw usageError(`the array given for ${name} must be a ${buffer.type.name}`);
      }
    }
  }

  /** Copies the buffers of the instance's last result. */
  gather(instance: Instance, expectedRows: number): void {
    const { buffers } = this;
    for (let i = 0, word = wire.RESULT_WORDS; i < buffers.length; i++, word += 2) {
      const bytes = instance.word(word + 1);
      if (bytes > 0) (buffers[i] as Gathered).append(instance, instance.word(word), bytes, expectedRows);
    }
  }

  marks(): NumberArray {
    return this.take(this.layout.marks);
  }

  features(rows: number): Features {
    const features = { ...this.template };
    for (const output of this.layout.outputs) features[output.name] = this.feature(output, rows);
    return features;
  }

  private take(index: number | undefined): NumberArray {
    return (this.buffers[index as number] as Gathered).take();
  }

  private feature(output: OutputLayout, rows: number): Feature {
    const { buffers } = output;
    const values = this.take(buffers.values);
    const missing = buffers.missing === undefined ? undefined : (this.take(buffers.missing) as Uint8Array);
    if (buffers.offsets !== undefined) {
      return this.shaped(output, rows, stringsOf(values as Uint8Array, this.take(buffers.offsets) as Int32Array, missing));
    }
    const feature = this.shaped(output, rows, values);
    if (missing) feature.missing = missing;
    if (output.type === "timestamp") feature.unit = "us";
    return feature;
  }

  private shaped({ layout, width: fixedWidth, buffers }: OutputLayout, rows: number, values: Feature["values"]): Feature {
    const width = buffers.width === undefined ? fixedWidth : (this.take(buffers.width)[0] as number);
    const shape: [number, number] = [rows, width];
    if (layout === "dense") return { data: values, shape } as Feature;
    if (layout === "coo") return { indices: this.take(buffers.indices), values, shape } as Feature;
    const rowSplits = this.take(buffers.splits) as Int32Array;
    if (layout === "ragged") return { values, rowSplits } as Feature;
    if (layout === "sparse") return { indices: this.take(buffers.indices), values, rowSplits, shape } as Feature;
    const lengths = rowSplits.slice(1).map((end, row) => end - (rowSplits[row] as number));
    return { data: values, shape, lengths } as Feature;
  }
}

export function stringsOf(bytes: Uint8Array, offsets: Int32Array, missing: Uint8Array | undefined): (string | null)[] {
  const all = decoder.decode(bytes);
  const ascii = all.length === bytes.length;
  return Array.from({ length: offsets.length - 1 }, (_, i) => {
    if (missing?.[i]) return null;
    return ascii ? all.slice(offsets[i], offsets[i + 1]) : decoder.decode(bytes.subarray(offsets[i], offsets[i + 1]));
  });
}
