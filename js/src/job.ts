import { arrowTable, isArrowTable } from "./arrow.js";
import { CellWriter } from "./cells.js";
import type { Table } from "./columns.js";
import { dataError, kindOf, usageError } from "./errors.js";
import type { Instance, Method } from "./instance.js";
import { objectTable } from "./object-table.js";
import { Results } from "./results.js";
import { type Row, RowWriter, UNKNOWN_KEY } from "./rows.js";
import { ColumnWriter } from "./sources.js";
import { bytesFrom, copyText, type Text, textOf } from "./text.js";
import type { Batch, NumberArray } from "./types.js";
import * as wire from "./wire.js";

/** A job in the core, set up for one form of batch. */
interface Session {
  handle: number;
  results: Results | undefined;
}

/** A session for chunks, and the columns that the core reads from them. */
interface Selection extends Session {
  /** The names of a table's columns, or the keys that rows have been found to need. */
  names: readonly string[];
  zones: readonly string[] | undefined;
  chunkRows: number;
  reads: string[];
}

interface RowSession extends Selection {
  writer: RowWriter;
  /** The keys for which the core has asked to select again. */
  wanted: Set<string>;
}

interface TableSession extends Selection {
  /** The index in the table of each column that is read. */
  places: number[];
}

/** How many forms of batch a job keeps ready. */
const MOST_SESSIONS = 8;
/** How much text the core is given at once, unless a record is longer. */
const TEXT_WINDOW = 256 << 10;

/** The default limit on a record, and a little more. */
const LONGEST_RECORD = (16 << 20) + 64;

/** Returns the size of window that follows one which a record has outgrown. Each inbox that is left behind is memory lost. */
function widened(window: number, bytesLeft: number): number {
  const wider = window < 4 * TEXT_WINDOW ? 2 * window : Math.max(2 * window, LONGEST_RECORD);
  return Math.max(window, Math.min(wider, bytesLeft + 8));
}

function isSame(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return a === b || (a !== undefined && a.length === b?.length && a.every((text, i) => text === b[i]));
}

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

  /** These are the last batch's number of rows, the core's reply to it, and its buffers. */
  rows = 0;
  reply: unknown;
  results: Results | undefined;

  private readonly sessions = new Map<string, Session>();
  // These are found without making a key, which would take longer than a row does.
  private plainRows: RowSession | undefined;
  private lastTable: TableSession | undefined;
  private lastText: { options: object; session: Session } | undefined;
  private readonly cells: CellWriter;
  private context: Row | undefined;
  private into: Record<string, NumberArray> | undefined;

  /** The method opens a session, with those arguments. */
  constructor(
    readonly instance: Instance,
    private readonly method: Method,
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
      else this.runObject(batch);
    } finally {
      instance.busy = false;
      this.cells.careful = false;
      this.context = undefined;
      this.into = undefined;
    }
  }

  private runObject(batch: object): void {
    const text = isArrowTable(batch) ? undefined : textOf(batch);
    if (text) {
      this.runText(text);
    } else if (isArrowTable(batch)) {
      this.runColumns(arrowTable(batch));
    } else if (kindOf(batch) === "Object") {
      this.runColumns(objectTable(batch as Row));
    } else {
      // A Promise, a Set or a Blob has no keys, and would pass for a batch of no rows.
      throw notABatch(batch);
    }
  }

  close(): void {
    this.instance.release(...[...this.sessions.values()].map(({ handle }) => handle));
    this.sessions.clear();
    this.plainRows = undefined;
    this.lastTable = undefined;
    this.lastText = undefined;
  }

  /** Returns the session that a key stands for. If there is none yet, it opens one, and has it set up. */
  private session<Kind extends Session>(key: unknown[], setUp: (handle: number) => Kind): Kind {
    const name = JSON.stringify(key);
    const known = this.sessions.get(name);
    if (known) return known as Kind;
    if (this.sessions.size === MOST_SESSIONS) this.close();
    const { session: handle } = this.instance.call(this.method, this.args as never) as wire.SessionReply;
    try {
      const session = setUp(handle);
      this.sessions.set(name, session);
      return session;
    } catch (error) {
      this.instance.release(handle);
      throw error;
    }
  }

  private select(handle: number, names: string[], keyed: boolean, zones?: string[]): Selection {
    const { reads, chunkRows, layout } = this.instance.call("select", { session: handle, names, keyed, zones });
    return { handle, results: this.resultsOf(layout), names, zones, chunkRows, reads };
  }

  private rowSession(keys: string[]): RowSession {
    return this.session(["rows", keys], (handle) => {
      const selection = this.select(handle, keys, true);
      const writer = new RowWriter(selection.reads, keys);
      return { ...selection, writer, wanted: new Set<string>() };
    });
  }

  private tableSession({ names, zones }: Table): TableSession {
    return this.session(["table", names, zones], (handle) => {
      const selection = this.select(handle, names, false, zones);
      const places = new Map(names.map((name, index) => [name, index]));
      const twice = places.size < names.length ? selection.reads.find((name) => names.indexOf(name) !== places.get(name)) : undefined;
      if (twice !== undefined) throw dataError(`the table has more than one column named ${JSON.stringify(twice)}`);
      return { ...selection, places: selection.reads.map((name) => places.get(name) ?? -1) };
    });
  }

  private textSession(options: object): Session {
    return this.session(["text", options], (handle) => {
      this.instance.call("decode", { session: handle, options });
      return { handle, results: undefined };
    });
  }

  private resultsOf(layout: wire.ResultLayout | null | undefined): Results | undefined {
    return layout ? new Results(layout, this.method === "transform" ? Int32Array : Uint8Array) : undefined;
  }

  /** Starts a batch, with its context if it has one, and returns the step of its first chunk. */
  private begin(session: Session, rows: number, step = wire.BEGIN): number {
    const { cells, context } = this;
    this.results = session.results;
    session.results?.start(this.into);
    if (context === undefined) return step;
    const names = this.args.context ?? [];
    do {
      cells.start(1, names.length, 0);
      for (let j = 0; j < names.length; j++) cells.set(j, context[names[j] as string]);
    } while (cells.finish() < 0);
    this.instance.feed(session.handle, step | wire.CONTEXT, rows);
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
    this.plainRows ??= this.rowSession([]);
    let session = this.plainRows;
    let step = this.begin(session, rows.length);
    session.writer.tidy();
    for (let start = 0; ; ) {
      const limit = Math.min(start + session.chunkRows, rows.length);
      cells.start(limit - start, session.reads.length, 0);
      const end = session.writer.write(instance, cells, rows, start, limit);
      if (end === UNKNOWN_KEY) {
        const wanted = this.sortKeys(session, session.writer.unknownKeys(rows, start, limit));
        if (wanted.length === 0) continue;
        // The rows have a training input, or spell a key in another way. That takes another plan, from the first row on.
        session = this.rowSession([...session.names, ...wanted]);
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
  private sortKeys(session: RowSession, keys: string[]): string[] {
    const { wanted } = session;
    const names = keys.filter((key) => !wanted.has(key));
    if (names.length > 0) {
      // A key that is not well-formed UTF-16 comes back changed, so it is not found here and is ignored.
      for (const key of this.instance.call("wants", { session: session.handle, names })) wanted.add(key);
      session.writer.ignore(names.filter((key) => !wanted.has(key)));
    }
    return keys.filter((key) => wanted.has(key));
  }

  private runColumns(table: Table): void {
    const { names, zones } = table;
    let session = this.lastTable;
    if (session === undefined || !isSame(session.names, names) || !isSame(session.zones, zones)) {
      session = this.tableSession(table);
      this.lastTable = session;
    }
    const writer = new ColumnWriter(this.instance, table, session.places);
    let step = this.begin(session, writer.rows);
    for (let left = writer.rows; ; step = 0) {
      left -= writer.write(this.cells, Math.min(left, session.chunkRows));
      this.gather(this.instance.feed(session.handle, left === 0 ? step | wire.END : step, writer.rows), writer.rows);
      if (left === 0) return;
    }
  }

  private runText({ contents, options }: Text): void {
    if (this.lastText?.options !== options) this.lastText = { options, session: this.textSession(options) };
    const { session } = this.lastText;
    let isDone = this.readText(session, contents, wire.BEGIN | wire.EXACT);
    while (!isDone) isDone = this.readText(session, contents, wire.BEGIN | wire.AGAIN);
  }

  /** Gives the core all of a text, a window at a time. It returns false if the core asks for it again from its start. */
  private readText(session: Session, contents: Text["contents"], firstStep: number): boolean {
    const { instance } = this;
    let step = this.begin(session, 0, firstStep);
    let window = Math.min(TEXT_WINDOW, 3 * contents.length + 8);
    // The inbox holds text from start to end, which is followed by the contents from read on.
    let start = 0;
    let end = 0;
    let read = 0;
    for (let used = 0; ; step = 0) {
      if (used === 0 || (read < contents.length && start > window / 2)) {
        if (end - start > window / 2 && read < contents.length) window = widened(window, end - start + bytesFrom(contents, read));
        instance.reserve(window, end);
        const { bytes, inboxAt } = instance;
        if (start > 0) bytes.copyWithin(inboxAt, inboxAt + start, inboxAt + end);
        const copied = copyText(contents, read, bytes.subarray(inboxAt + end - start, inboxAt + window));
        end += copied.written - start;
        read += copied.read;
        start = 0;
      }
      const flags = instance.feedText(session.handle, read === contents.length ? step | wire.END : step, start, end, contents.length);
      used = instance.word(wire.RESULT_USED);
      start += used;
      if (flags & wire.REPLANNED) this.replan(session);
      if (flags & wire.RESTART) return false;
      this.gather(flags, instance.word(wire.RESULT_EXPECTED_ROWS));
      if (flags & wire.DONE) return true;
    }
  }

  /** Takes the layout that a file's header has led to. */
  private replan(session: Session): void {
    const layout = this.instance.newLayout();
    if (JSON.stringify(layout) === JSON.stringify(session.results?.layout)) return;
    session.results = this.resultsOf(layout);
    this.results = session.results;
    this.results?.start(this.into);
  }
}

/** Takes one batch through a session of a method, and returns the core's reply. */
export function runOnce(instance: Instance, method: Method, args: Record<string, unknown>, batch: Batch): unknown {
  const job = new Job(instance, method, args);
  try {
    job.run(batch);
    return job.reply;
  } finally {
    job.close();
  }
}
