import { arrowTable, isArrowTable } from "./arrow.js";
import { CellWriter } from "./cells.js";
import type { Table } from "./columns.js";
import { dataError, kindOf, usageError } from "./errors.js";
import { decoder, type Instance } from "./instance.js";
import { objectTable } from "./object-table.js";
import { type ResultLayout, Results } from "./results.js";
import { type Row, RowWriter, UNKNOWN_KEY } from "./rows.js";
import { ColumnWriter } from "./sources.js";
import { copyText, type Text, textOf } from "./text.js";
import type { Batch, NumberArray } from "./types.js";
import * as wire from "./wire.js";

/** A job in the core, set up for one form of batch. */
interface Session {
  handle: number;
  chunkRows: number;
  results: Results | undefined;
  /** Of rows: how they are written, and the keys that were selected. Of columns: their names, and those that are read. */
  rows: RowWriter;
  names: readonly string[];
  reads: number[];
  /** Of rows: the keys that it has been told would change it. */
  wanted: Set<string>;
}

/** How many forms of batch a job keeps ready. */
const MOST_SESSIONS = 8;
/** How much text the core is given at once, unless a record is longer. */
const TEXT_WINDOW = 256 << 10;

/** The most bytes of results that room is made for on a guess, which is not checked against the limit on outputs. */
const MOST_GUESSED = 256 << 20;
/** Stands for a number of rows that is not known. */
const GUESS = -1;

const notABatch = (given: unknown) =>
  usageError(
    `a batch is an array of rows, an object of columns, an Arrow table, { csv } or { jsonl }, but this is of type ${kindOf(given)}`,
  );

const writers = new WeakMap<Instance, CellWriter>();

/**
 * Work that the core does on whole batches, such as transforming them with some options.
 * It moves any form of batch into the module a chunk at a time, and gathers what comes back.
 */
export class Job {
  /** @internal Told of the rows done so far in a batch, after each chunk. */
  static onRows: ((rows: number) => void) | undefined;

  /** Of the last batch: its rows, the core's reply, and its buffers. */
  rows = 0;
  reply: unknown;
  results: Results | undefined;

  private readonly sessions = new Map<string, Session>();
  private plainRows: Session | undefined;
  private last: { form: unknown; session: Session } | undefined;
  private readonly cells: CellWriter;
  private context: Row | undefined;
  private into: Record<string, NumberArray> | undefined;

  /** The method opens a session, with those arguments. */
  constructor(
    readonly instance: Instance,
    private readonly method: string,
    private readonly args: { context?: string[] | undefined; [key: string]: unknown },
  ) {
    this.cells = writers.get(instance) ?? new CellWriter(instance);
    writers.set(instance, this.cells);
  }

  /** Takes a batch through the job. */
  run(batch: Batch, context?: Row, into?: Record<string, NumberArray>): void {
    const { instance } = this;
    instance.checkIdle();
    if (typeof batch !== "object" || batch === null) throw notABatch(batch);
    instance.busy = true;
    this.context = context;
    this.into = into;
    try {
      if (Array.isArray(batch)) this.runRows(batch);
      else if (isArrowTable(batch)) this.runColumns(arrowTable(batch));
      else {
        const text = textOf(batch);
        if (text) this.runText(text);
        else if (kindOf(batch) === "Object") this.runColumns(objectTable(batch as Row));
        else throw notABatch(batch); // a Promise, a Set or a Blob has no keys, and would pass for a batch of no rows
      }
    } finally {
      instance.busy = this.cells.careful = false;
      this.context = this.into = undefined;
    }
  }

  close(): void {
    this.instance.release(...[...this.sessions.values()].map(({ handle }) => handle));
    this.sessions.clear();
    this.plainRows = this.last = undefined;
  }

  /** Returns the session for rows with those special keys, for columns with those names, or for text with those options. */
  private session(form: "rows" | "columns" | "text", detail: object): Session {
    const key = form + JSON.stringify(detail);
    const known = this.sessions.get(key);
    if (known) return known;
    if (this.sessions.size === MOST_SESSIONS) this.close();
    const { instance } = this;
    const { session: handle } = instance.call<{ session: number }>(this.method, this.args);
    const names = form === "text" ? [] : (detail as string[]);
    let reply: { reads?: string[]; chunkRows?: number; layout?: ResultLayout };
    try {
      reply =
        form === "text"
          ? instance.call("decode", { session: handle, options: detail })
          : instance.call("select", { session: handle, names, keyed: form === "rows" });
    } catch (error) {
      instance.release(handle);
      throw error;
    }
    const { reads = [], chunkRows = 0, layout } = reply;
    const places = new Map(names.map((name, index) => [name, index]));
    const session = {
      handle,
      chunkRows,
      names,
      results: this.resultsOf(layout),
      rows: new RowWriter(reads),
      reads: reads.map((name) => places.get(name) ?? -1),
      wanted: new Set<string>(),
    };
    this.sessions.set(key, session);
    const twice = places.size < names.length && reads.find((name) => names.indexOf(name) !== places.get(name));
    if (!twice) return session;
    this.close();
    throw dataError(`the table has more than one column named ${JSON.stringify(twice)}`);
  }

  private resultsOf(layout: ResultLayout | null | undefined): Results | undefined {
    return layout ? new Results(layout, this.method === "validate" ? Uint8Array : Int32Array) : undefined;
  }

  /** Starts a batch, with its context if it has one, and returns the step of its first chunk. */
  private begin(session: Session, rows: number): number {
    const { cells, context } = this;
    this.results = session.results;
    session.results?.start(this.into);
    if (context === undefined) return wire.BEGIN;
    const names = this.args.context ?? [];
    do {
      cells.start(1, names.length, 0);
      for (let j = 0; j < names.length; j++) cells.set(j, context[names[j] as string]);
    } while (cells.finish() < 0);
    this.instance.feed(session.handle, wire.BEGIN | wire.CONTEXT, rows);
    return 0;
  }

  private gather(flags: number, expectedRows: number): void {
    const { instance } = this;
    this.results?.gather(instance, expectedRows);
    Job.onRows?.(instance.word(wire.RESULT_ROWS));
    if (flags & wire.DONE) {
      this.rows = instance.word(wire.RESULT_ROWS);
      this.reply = instance.reply();
    }
  }

  private runRows(rows: readonly Row[]): void {
    const { instance, cells } = this;
    this.plainRows ??= this.session("rows", []);
    let session = this.plainRows;
    let step = this.begin(session, rows.length);
    session.rows.tidy();
    for (let start = 0; ; ) {
      const limit = Math.min(start + session.chunkRows, rows.length);
      cells.start(limit - start, session.reads.length, 0);
      const end = session.rows.write(instance, cells, rows, start, limit);
      if (end === UNKNOWN_KEY) {
        const wanted = this.sortKeys(session, session.rows.unknownKeys(rows, start, limit));
        if (wanted.length === 0) continue;
        // The rows have a training input, or spell a key in another way. That takes another plan, from the first row on.
        session = this.session("rows", [...session.names, ...wanted]);
        session.rows.ignore(session.names);
        step = this.begin(session, rows.length);
        start = 0;
      } else if (cells.finish() >= 0) {
        const isLast = end === rows.length;
        this.gather(instance.feed(session.handle, isLast ? step | wire.END : step, rows.length), rows.length);
        if (isLast) return;
        start = end;
        step = 0;
      }
    }
  }

  /** Returns the keys that would change a session, and has it ignore the others. */
  private sortKeys(session: Session, keys: string[]): string[] {
    const { wanted } = session;
    const names = keys.filter((key) => !wanted.has(key));
    if (names.length > 0) {
      // A key that is not well-formed UTF-16 comes back changed, so it is not found here and is ignored.
      for (const key of this.instance.call<string[]>("wants", { session: session.handle, names })) wanted.add(key);
      session.rows.ignore(names.filter((key) => !wanted.has(key)));
    }
    return keys.filter((key) => wanted.has(key));
  }

  private runColumns(table: Table): void {
    const { names } = table;
    let session = this.last?.form === "columns" ? this.last.session : undefined;
    if (session?.names.length !== names.length || session.names.some((name, i) => name !== names[i])) {
      session = this.session("columns", names);
      this.last = { form: "columns", session };
    }
    const writer = new ColumnWriter(this.instance, table, session.reads);
    let step = this.begin(session, writer.rows);
    for (let left = writer.rows; ; step = 0) {
      left -= writer.write(this.cells, Math.min(left, session.chunkRows));
      this.gather(this.instance.feed(session.handle, left === 0 ? step | wire.END : step, writer.rows), writer.rows);
      if (left === 0) return;
    }
  }

  private runText({ contents, options }: Text): void {
    if (this.last?.form !== options) this.last = { form: options, session: this.session("text", options) };
    const { session } = this.last;
    if (this.readText(session, contents, this.begin(session, 0), GUESS)) return;
    // Counting the rows first lets the core refuse them before their outputs take any memory, and those be made at their size.
    this.readText(session, contents, wire.BEGIN | wire.COUNT, 0);
    this.readText(session, contents, this.begin(session, 0), this.rows);
  }

  /** Takes text that has that many rows. If they are to be guessed, it gives up and returns false once counting them looks better. */
  private readText(session: Session, contents: Text["contents"], firstStep: number, rows: number): boolean {
    const { instance } = this;
    let step = firstStep;
    let window = Math.min(TEXT_WINDOW, 3 * contents.length + 8);
    // The inbox holds text from start to end, which is followed by the contents from read on.
    for (let read = 0, start = 0, end = 0, used = 0; ; step = 0) {
      if (used === 0 || (read < contents.length && start > window / 2)) {
        if (end - start > window / 2) window *= 2;
        instance.reserve(window, end);
        const { bytes, inboxAt } = instance;
        if (start > 0) bytes.copyWithin(inboxAt, inboxAt + start, inboxAt + end);
        const copied = copyText(contents, read, bytes.subarray(inboxAt + end - start, inboxAt + window));
        end += copied.written - start;
        read += copied.read;
        start = 0;
      }
      const flags = instance.feedText(session.handle, read === contents.length ? step | wire.END : step, start, end);
      used = instance.word(wire.RESULT_USED);
      start += used;
      if (flags & wire.REPLANNED) this.replan(session);
      // Guessing the rows from the share of the text used so far spares most of the growing.
      const share = Math.max(read - (end - start), 1) / contents.length;
      const guess = rows === GUESS && !(flags & wire.DONE) ? instance.word(wire.RESULT_ROWS) / share : 0;
      const bytes = guess * (this.results?.rowBytes ?? 0);
      const outweighs = bytes > 2 * contents.length + TEXT_WINDOW; // so cutting them to size costs more than reading it again
      if (this.results && (guess > this.results.layout.mostRows || bytes > MOST_GUESSED || outweighs)) return false;
      this.gather(flags, Math.max(rows, Math.floor(1.05 * guess)));
      if (flags & wire.DONE) return true;
    }
  }

  /** Takes the layout that a file's header has led to. It follows the result's buffers. */
  private replan(session: Session): void {
    const { instance } = this;
    const layout = JSON.parse(decoder.decode(instance.buffer(instance.word(wire.RESULT_BUFFERS)))) as ResultLayout | null;
    if (JSON.stringify(layout) === JSON.stringify(session.results?.layout)) return;
    this.results = session.results = this.resultsOf(layout);
    this.results?.start(this.into);
  }
}
