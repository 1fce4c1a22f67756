import { usageError } from "./errors.js";
import { encoder } from "./instance.js";
import type { TextBatch } from "./types.js";
import { utf8Length } from "./utf8.js";

/** File contents, and the options that the core reads them with. */
export interface Text {
  contents: string | Uint8Array;
  options: object;
}

const isBytes = (value: unknown): value is Uint8Array =>
  ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
const isBuffer = (value: unknown): value is ArrayBuffer => (value as ArrayBuffer | undefined)?.[Symbol.toStringTag] === "ArrayBuffer";

const CSV = { format: "csv" };
const JSON_LINES = { format: "jsonl" };
const EXAMPLES = { format: "examples" };

/** Returns a decoder if a file starts with the byte order mark of UTF-16. The core reads UTF-8. */
export function utf16Decoder(bytes: Uint8Array): InstanceType<typeof TextDecoder> | undefined {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return mark === 0xfffe || mark === 0xfeff ? new TextDecoder(mark === 0xfffe ? "utf-16le" : "utf-16be") : undefined;
}

/** Returns the batch as text if it is `{ csv }`, `{ jsonl }` or `{ examples }`. */
export function textOf(batch: object): Text | undefined {
  const { csv, jsonl, examples } = batch as TextBatch;
  const contents = csv ?? jsonl;
  if (typeof contents === "string" || isBytes(contents) || isBuffer(contents)) {
    if (csv !== undefined && jsonl !== undefined) throw usageError("a batch is { csv } or { jsonl }, not both");
    let options: object = csv === undefined ? JSON_LINES : CSV;
    for (const key in batch) {
      if (key !== "csv" && key !== "jsonl") options = { ...options, [key]: batch[key as keyof typeof batch] };
    }
    if (typeof contents === "string") return { contents, options };
    const bytes = isBuffer(contents) ? new Uint8Array(contents) : contents;
    return { contents: utf16Decoder(bytes)?.decode(bytes) ?? bytes, options };
  }
  const isExamples = Array.isArray(examples) && Object.keys(batch).length === 1 && (examples.length === 0 || isBytes(examples[0]));
  return isExamples ? { contents: frame(examples), options: EXAMPLES } : undefined;
}

/** Joins tf.Example messages, each after its length. */
function frame(messages: readonly Uint8Array[]): Uint8Array {
  if (!messages.every(isBytes)) throw usageError("each of the examples must be a Uint8Array");
  const framed = new Uint8Array(messages.reduce((size, message) => size + 4 + message.length, 0));
  const view = new DataView(framed.buffer);
  let at = 0;
  for (const message of messages) {
    view.setUint32(at, message.length, true);
    framed.set(message, at + 4);
    at += 4 + message.length;
  }
  return framed;
}

/** Returns the bytes that the contents take from an index on. */
export function bytesFrom(contents: string | Uint8Array, from: number): number {
  return typeof contents === "string" ? utf8Length(contents.slice(from)) : contents.length - from;
}

/** Copies as much of the contents from an index on as fits, and says how much that was on each side. */
export function copyText(contents: string | Uint8Array, from: number, to: Uint8Array): { read: number; written: number } {
  // Chromium copies all of a string that it is given. One unit more than can fit keeps a pair of surrogates whole.
  if (typeof contents === "string") return encoder.encodeInto(contents.slice(from, from + to.length + 1), to);
  const part = contents.subarray(from, from + to.length);
  to.set(part);
  return { read: part.length, written: part.length };
}
