// Turns a file into a batch, and takes a sample from its start.
import { Column, Table, tableFromIPC } from "@uwdata/flechette";
import { TextFeeder } from "../../../../js/src/feeder.js";
import type { Batch } from "../../../../js/src/index.js";
import { RESULT_ROWS, type TextOptions } from "../../../../js/src/protocol.js";
import { utf16Decoder } from "../../../../js/src/text.js";
import type { DataFile, Problem, Scope } from "../model.js";
import { instance } from "./core.js";

export type Data = { format: "csv" | "jsonl"; bytes: Uint8Array; options: TextOptions } | { format: "arrow"; table: Table };

/** Some rows of a file, and the share of the file that they are. */
interface Rows {
  data: Data;
  share: number;
}

const SAMPLE_ROWS = 2000;
/** A sample of wide rows stops at this many bytes of text or this many cells of a table instead, once it has a few rows. */
const SAMPLE_BYTES = 128 << 10;
const SAMPLE_CELLS = 30_000;
const FEW_ROWS = 50;
/** How much of a large text file is read for its sample. */
const HEAD_BYTES = 32 << 20;

const startsWith = (bytes: Uint8Array, magic: string) => [...magic].every((char, i) => bytes[i] === char.charCodeAt(0));
const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const firstCharacter = (bytes: Uint8Array) => textOf(bytes.subarray(0, 1024)).trimStart()[0];
const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

/** Files that get dropped by mistake, by their first bytes. */
const NOT_TABLES: [magic: string, what: string][] = [
  ["\x89PNG", "an image"],
  ["\xff\xd8\xff", "an image"],
  ["GIF87a", "an image"],
  ["GIF89a", "an image"],
  ["%PDF-", "a PDF document"],
  ["PK\x03\x04", "a spreadsheet or a zip archive. Save its table as CSV"],
  ["\xd0\xcf\x11\xe0", "a spreadsheet or a document. Save its table as CSV"],
];

/** Reads a file, whose format its first bytes tell. With `headOnly`, the text of a large one is cut short. */
async function read({ contents: given, reading, name }: DataFile, headOnly: boolean): Promise<Data & { size: number }> {
  const isCompressed = startsWith(await bytesOf(given.slice(0, 2)), "\x1f\x8b");
  const contents = isCompressed ? await new Response(given.stream().pipeThrough(new DecompressionStream("gzip"))).blob() : given;
  const { size } = contents;
  const magic = await bytesOf(contents.slice(0, 64));
  if (startsWith(magic, "ARROW1") || startsWith(magic, "\xff\xff\xff\xff")) {
    return { format: "arrow", table: tableFromIPC(await contents.arrayBuffer()), size };
  }
  const { encoding, format: stated, ...options } = reading;
  const decoder = encoding ? new TextDecoder(encoding) : utf16Decoder(magic);
  const isText = decoder || !magic.includes(0) || magic.filter((byte) => byte === 0).length > magic.length / 3;
  const [, what] = NOT_TABLES.find(([start]) => startsWith(magic, start)) ?? (isText ? [] : ["", "a binary file"]);
  if (what) throw { code: "format", message: `this is ${what}. The page reads CSV, JSON, Arrow and Parquet.` } satisfies Problem;

  const raw = await bytesOf(headOnly ? contents.slice(0, HEAD_BYTES) : contents);
  const bytes = decoder ? new TextEncoder().encode(decoder.decode(raw)) : raw;
  const isJSON = !/\.[ct]sv(\.gz)?$/i.test(name) && ["{", "["].includes(firstCharacter(bytes) ?? "");
  const format = stated ?? (isJSON ? "jsonl" : "csv");
  return { format, bytes, options: { ...(options as TextOptions), format }, size: (size * bytes.length) / Math.max(raw.length, 1) };
}

export function batchOf(data: Data): Batch {
  return data.format === "arrow" ? data.table : { [data.format]: data.bytes, ...data.options };
}

/** Returns a table's first rows. flechette cannot slice a table, but an array of it may say that it is shorter than its buffers. */
function headOf(table: Table, rows: number): Table {
  const columns = table.children.map(({ data, type }) => {
    let left = rows;
    const arrays = data.map((array) => {
      const length = Math.min(array.length, left);
      left -= length;
      return Object.assign(Object.create(array), { length });
    });
    return new Column(arrays, type);
  });
  return new Table(table.schema, columns);
}

async function sampleOf(file: DataFile): Promise<Rows> {
  const data = await read(file, true);
  if (data.format === "arrow") {
    const { table } = data;
    const rows = Math.max(Math.min(SAMPLE_ROWS, Math.floor(SAMPLE_CELLS / table.numCols)), FEW_ROWS);
    return table.numRows <= rows
      ? { data, share: 1 }
      : { data: { format: "arrow", table: headOf(table, rows) }, share: rows / table.numRows };
  }
  // Rows within an envelope cannot be cut from it.
  if (data.options.envelope) return { data: await read(file, false), share: 1 };
  const end = await endOfSample(data.bytes, data.options);
  if (end === undefined) return { data, share: 1 };
  let bytes = data.bytes.slice(0, end);
  // The first items of a JSON array need its closing bracket.
  if (data.format === "jsonl" && firstCharacter(bytes) === "[") bytes = new TextEncoder().encode(textOf(bytes).replace(/,?\s*$/, "]"));
  return { data: { format: data.format, bytes, options: { ...data.options, part: true } }, share: Math.min(end / data.size, 0.999) };
}

/** Has the core's decoder find where a record ends, since a line's end may be inside quotes. */
async function endOfSample(bytes: Uint8Array, options: TextOptions): Promise<number | undefined> {
  const PIECE = 8 << 10;
  const core = await instance();
  const { session } = core.call("sheet", {});
  try {
    core.call("decode", { session, options });
    const feeder = new TextFeeder(core, session);
    let rows = 0;
    for (let at = 0; at + PIECE < bytes.length; at += PIECE) {
      for (const _ of feeder.push(bytes.subarray(at, at + PIECE))) rows = core.word(RESULT_ROWS);
      if (rows >= SAMPLE_ROWS || (rows >= FEW_ROWS && at >= SAMPLE_BYTES)) return feeder.used;
    }
    return undefined;
  } finally {
    core.release(session);
  }
}

/** The samples of the last two files: the open one, and one that is being tried. */
const samples = new Map<string, Rows>();

export async function rowsOf(file: DataFile, scope: Scope): Promise<Rows> {
  if (scope === "all") return { data: await read(file, false), share: 1 };
  const sample = samples.get(file.id) ?? (await sampleOf(file));
  samples.delete(file.id);
  samples.set(file.id, sample);
  const [oldest = ""] = samples.keys();
  if (samples.size > 2) samples.delete(oldest);
  return sample;
}

export const batchIn = async (file: DataFile, scope: Scope): Promise<Batch> => batchOf((await rowsOf(file, scope)).data);
