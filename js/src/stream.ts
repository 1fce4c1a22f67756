import { CellWriter } from "./cells.js";
import { checkOptions, SkewlessError, usageError } from "./errors.js";
import { TextFeeder } from "./feeder.js";
import { encoder } from "./instance.js";
import { CALL_OPTIONS, requestOf, type TransformOptions } from "./options.js";
import { type Pipeline, reportOf } from "./pipeline.js";
import { Results } from "./results.js";
import { utf16Decoder } from "./text.js";
import type { CSVOptions, Features, Report } from "./types.js";
import { isHighSurrogate } from "./utf8.js";
import * as wire from "./wire.js";

/** Pieces of a file, as bytes or strings that may end anywhere, or else row objects. */
export type StreamSource = ReadableStream<object | string> | AsyncIterable<object | string> | Iterable<object | string>;

export interface StreamOptions extends Omit<TransformOptions, "into">, CSVOptions {
  /** The format of a stream of bytes or strings. Without it, the stream is of rows. */
  format?: "csv" | "jsonl" | undefined;
  /** A batch is given once it has this many rows: 4,096 by default. One from a file may have more. */
  batchRows?: number | undefined;
}

/** The features of some consecutive rows of a stream. */
export interface StreamBatch {
  features: Features;
  /** The index in the stream of the batch's first row. */
  firstRow: number;
  /** The number of rows that were read, whether or not they were kept. */
  rows: number;
  /** If invalid rows are skipped: the indexes of the others, counted from `firstRow`. */
  kept?: Int32Array;
  /** With the option `warnings`: the rules that the batch broke. Its rows are counted from `firstRow`. */
  report?: Report;
}

const CSV_OPTIONS = ["separator", "columns", "headerLine", "verbatim", "emptyRows", "quoting"];
const OPTIONS = ["format", "batchRows", ...CSV_OPTIONS, ...CALL_OPTIONS.filter((option) => option !== "into")];

/**
 * Transforms an input of any length in bounded memory, reading it only as fast as batches are taken.
 * The rows and lines in an error count from the stream's start. Leaving the loop early cancels the source.
 */
export async function* transformStream<In extends object, Out>(
  pipeline: Pipeline<In, Out>,
  source: StreamSource,
  options: StreamOptions = {},
): AsyncGenerator<StreamBatch, void> {
  checkOptions(options, OPTIONS, "transformStream");
  const { format, batchRows = 4096, separator, columns, headerLine, verbatim, emptyRows, quoting, envelope, ...transform } = options;
  if (!Number.isInteger(batchRows) || batchRows < 1) throw usageError('"batchRows" must be a whole number from 1');
  if (format !== undefined && format !== "csv" && format !== "jsonl") throw usageError('"format" must be "csv" or "jsonl"');
  if (envelope !== undefined && format === undefined) throw usageError('a stream with an "envelope" needs the format "jsonl"');
  const items = itemsOf(source);
  const untyped = pipeline as unknown as Pipeline;
  const batches = format
    ? textBatches(untyped, items, batchRows, transform, { format, separator, columns, headerLine, verbatim, emptyRows, quoting, envelope })
    : rowBatches(untyped, items, batchRows, transform);
  let firstRow = 0;
  try {
    for await (const batch of batches) {
      yield { ...batch, firstRow };
      firstRow += batch.rows;
    }
  } catch (error) {
    if (error instanceof SkewlessError && error.report) pipeline.loaded().instance.call("renumber", { report: error.report, firstRow });
    throw error;
  }
}

type Items = AsyncIterable<object | string> | Iterable<object | string>;
type Batches = AsyncGenerator<Omit<StreamBatch, "firstRow">>;

function itemsOf(source: StreamSource): Items {
  if (typeof source !== "object" || source === null || ArrayBuffer.isView(source)) {
    throw usageError("a stream is a ReadableStream or an iterable of pieces or rows");
  }
  return "getReader" in source ? readAll(source) : source;
}

/** Not every browser can iterate a ReadableStream. */
async function* readAll<T>(stream: ReadableStream<T>): AsyncGenerator<T> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

async function* rowBatches(pipeline: Pipeline, items: Items, batchRows: number, options: TransformOptions): Batches {
  const transform = (rows: object[]) => {
    const features = pipeline.transform(rows, options);
    const batch: Record<string, unknown> = { features, rows: rows.length };
    const beside = [...(options.onInvalid === "skip" ? ["kept"] : []), ...(options.warnings ? ["report"] : [])];
    for (const name of beside) {
      batch[name] = features[name];
      delete features[name];
    }
    return batch as Omit<StreamBatch, "firstRow">;
  };
  let rows: object[] = [];
  for await (const row of items) {
    if (typeof row === "string" || ArrayBuffer.isView(row)) {
      throw usageError('a stream of bytes or strings needs the option "format": "csv" or "jsonl"');
    }
    rows.push(row);
    if (rows.length === batchRows) {
      yield transform(rows);
      rows = [];
    }
  }
  if (rows.length > 0) yield transform(rows);
}

async function* bytesOf(pieces: Items): AsyncGenerator<Uint8Array> {
  // A piece may end within a pair of surrogates, whose first half then waits here for the second.
  let half = "";
  for await (const piece of pieces) {
    if (ArrayBuffer.isView(piece)) {
      yield new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength);
    } else if (typeof piece === "string") {
      const text = half + piece;
      half = isHighSurrogate(text.charCodeAt(text.length - 1)) ? text.slice(-1) : "";
      yield encoder.encode(text.slice(0, text.length - half.length));
    } else {
      throw usageError('a stream that has a "format" must give bytes or strings');
    }
  }
  yield encoder.encode(half);
}

/** Passes UTF-8 on, and converts UTF-16 that starts with its byte order mark. */
async function* asUTF8(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  // The first bytes are held back until there are enough to tell whether they are a mark.
  let start: Uint8Array | undefined = new Uint8Array();
  let utf16: ReturnType<typeof utf16Decoder>;
  for await (let piece of pieces) {
    if (start) {
      if (start.length > 0) piece = Uint8Array.from([...start, ...piece]);
      start = piece.length < 2 ? Uint8Array.from(piece) : undefined;
      utf16 = utf16Decoder(piece);
    }
    if (!start) yield utf16 ? encoder.encode(utf16.decode(piece, { stream: true })) : piece;
  }
  yield start ?? encoder.encode(utf16?.decode());
}

/** Keeps one decoder for the whole file, and ends the core's batch whenever it has enough rows. */
async function* textBatches(pipeline: Pipeline, items: Items, batchRows: number, options: TransformOptions, decode: object): Batches {
  const { instance, handle } = pipeline.loaded();
  const { session } = instance.call("transform", { ...requestOf(options, "transform"), pipeline: handle });
  const cells = new CellWriter(instance);
  const feeder = new TextFeeder(instance, session);
  let results: Results | undefined;

  /** Feeds a chunk of one row with those values, or of none. */
  const feedCells = (step: number, values: unknown[]) => {
    do {
      cells.start(step & wire.CONTEXT ? 1 : 0, values.length, 0);
      for (const [j, value] of values.entries()) cells.set(j, value);
    } while (cells.finish() < 0);
    return instance.feed(session, step, 0);
  };
  const begin = () => {
    instance.call("resume", { session });
    results?.start(undefined);
    if (options.context) feedCells(wire.CONTEXT, Object.values(options.context));
  };
  /** Takes the last result, and returns the rows of the batch so far. */
  const gather = (flags: number) => {
    if (flags & wire.REPLANNED) {
      const layout = instance.newLayout() as wire.ResultLayout;
      if (JSON.stringify(layout) !== JSON.stringify(results?.layout)) results = new Results(layout, Int32Array);
    }
    results?.gather(instance, 0);
    return instance.word(wire.RESULT_ROWS);
  };
  const take = (rows: number) => {
    const kept = options.onInvalid === "skip" ? ((results as Results).marks() as Int32Array) : undefined;
    const report = options.warnings ? reportOf({ reply: instance.reply(), rows }) : undefined;
    return { features: (results as Results).features(kept?.length ?? rows), rows, ...(kept && { kept }), ...(report && { report }) };
  };

  try {
    instance.call("decode", { session, options: decode });
    begin();
    for await (const piece of asUTF8(bytesOf(items))) {
      for (const flags of feeder.push(piece)) {
        if (gather(flags) < batchRows) continue;
        yield take(gather(feedCells(wire.END, [])));
        begin();
      }
    }
    let rows = 0;
    for (const flags of feeder.end()) rows = gather(flags);
    if (rows > 0) yield take(rows);
  } finally {
    instance.release(session);
  }
}
