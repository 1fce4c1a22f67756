import { SkewlessError, usageError } from "./errors.js";
import type { NumberArray } from "./types.js";
import { wasiImports } from "./wasi.js";
import * as wire from "./wire.js";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  skewless_version(): number;
  skewless_inbox(size: number, keep: number): number;
  skewless_call(requestBytes: number, payloadBytes: number): number;
  skewless_feed(session: number, step: number, rows: number): number;
  skewless_feed_text(session: number, step: number, start: number, end: number, size: number): number;
}

export type Method = keyof wire.Methods;
export type Request<Name extends Method> = wire.Methods[Name]["request"];
export type Reply<Name extends Method> = wire.Methods[Name]["reply"];

export const encoder = new TextEncoder();
export const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const INBOX_BYTES = 64 << 10;
const LARGEST_INBOX = 1 << 30;
/** Linear memory never shrinks, so an instance that has grown by this much more than its pipelines need is replaced. */
const SWOLLEN_BYTES = 32 << 20;

/** One instance of the module. Its views and its inbox move when its memory grows, so they are read afresh after each call. */
export class Instance {
  bytes = new Uint8Array();
  words = new Uint32Array();
  floats = new Float64Array();
  inboxAt = 0;
  inboxSize = 0;
  /** Called once, when the instance dies or swells. Each lets go of it, so that its memory is freed even if they stay idle. */
  readonly onSpent = new Set<() => void>();
  /** The index in `words` of the last result. */
  result = 0;
  /** Set during a batch, whose rows' getters must not start another. */
  busy = false;

  private readonly exports: Exports;
  private views: NumberArray[] = [];
  /** The size of the memory that the module and its pipelines need between batches. */
  private settled = 0;
  private loading = true;
  /** Set once the module has stopped, after which it takes no call. */
  dead = false;
  private lastWords = "";

  constructor(readonly module: WebAssembly.Module) {
    const memory = () => new DataView(this.exports.memory.buffer);
    const log = (bytes: Uint8Array) => {
      if (this.lastWords.length < 200) this.lastWords += decoder.decode(bytes);
    };
    this.exports = new WebAssembly.Instance(module, wasiImports(module, memory, log)).exports as unknown as Exports;
    if (!this.exports.skewless_version) throw usageError("the module is not a skewless module");
    this.exports._initialize();
    const version = this.exports.skewless_version();
    if (version !== wire.INTERFACE_VERSION) {
      throw usageError(`the module has interface version ${version}, but this package runs version ${wire.INTERFACE_VERSION}`);
    }
    this.reserve(INBOX_BYTES);
    this.settled = this.bytes.length;
    this.loading = false;
  }

  /** Makes the inbox hold that many bytes, keeping the first `keep` of those that it has. */
  reserve(size: number, keep = 0): void {
    if (size <= this.inboxSize) return;
    if (size > LARGEST_INBOX) {
      throw new SkewlessError({ code: "limit", message: `${size} bytes are more than the module can be given at once` });
    }
    this.resizeInbox(wire.align(Math.max(size, this.inboxSize + (this.inboxSize >> 1))), keep);
  }

  private resizeInbox(size: number, keep: number): void {
    try {
      this.inboxAt = this.exports.skewless_inbox(size, keep) >>> 0;
    } catch (error) {
      throw this.died(error);
    }
    this.inboxSize = size;
    this.look();
  }

  /** Runs a method of the engine, and returns its reply. */
  call<Name extends Method>(method: Name, args: Request<Name>, payload: Uint8Array | string = ""): Reply<Name> {
    if (this.dead) throw this.died("earlier");
    const request = encoder.encode(JSON.stringify({ ...args, method }));
    const bulk = typeof payload === "string" ? encoder.encode(payload) : payload;
    const bulkAt = wire.align(request.length);
    this.reserve(bulkAt + bulk.length);
    this.bytes.set(request, this.inboxAt);
    this.bytes.set(bulk, this.inboxAt + bulkAt);
    let at: number;
    try {
      at = this.exports.skewless_call(request.length, bulk.length);
    } catch (error) {
      throw this.died(error);
    }
    this.finish(at);
    return this.reply() as Reply<Name>;
  }

  /** Runs a method on a pipeline's text. Its results stay in the instance, so the memory that they take is not counted as swelling. */
  load<Name extends "load" | "fit">(method: Name, args: Request<Name>, payload: Uint8Array): Reply<Name> {
    if (payload.length > INBOX_BYTES) this.call("checkSpec", { limits: args.limits, bytes: payload.length });
    const before = this.bytes.length;
    this.loading = true;
    try {
      const reply = this.call(method, args, payload);
      if (this.inboxSize > 16 * INBOX_BYTES) this.resizeInbox(INBOX_BYTES, 0);
      this.settled += this.bytes.length - before;
      return reply;
    } finally {
      this.loading = false;
      this.checkSwelling();
    }
  }

  /** Frees objects. In an instance that has died, they are gone already. */
  release(...handles: number[]): void {
    if (!this.dead) this.call("release", { handles });
  }

  /** Gives a session the chunk in the inbox, and returns the result's flags. */
  feed(session: number, step: number, rows: number): number {
    let at: number;
    try {
      at = this.exports.skewless_feed(session, step, rows);
    } catch (error) {
      throw this.died(error);
    }
    return this.finish(at);
  }

  /**
   * Gives a session the text between two places of the inbox, and returns the result's flags.
   * The size is about that of the whole text, or 0 if the text cannot be given again.
   */
  feedText(session: number, step: number, start: number, end: number, size = 0): number {
    let at: number;
    try {
      at = this.exports.skewless_feed_text(session, step, start, end, size);
    } catch (error) {
      throw this.died(error);
    }
    return this.finish(at);
  }

  /** The memory as the class of array that holds a format. */
  viewFor(format: number): NumberArray {
    this.views[format] ??= new (wire.FORMAT_ARRAYS[format] as Int32ArrayConstructor)(this.bytes.buffer);
    return this.views[format];
  }

  /** A word of the last result. */
  word(index: number): number {
    return this.words[this.result + index] as number;
  }

  /** The last result's reply, if it has one. */
  reply(): unknown {
    const size = this.word(wire.RESULT_REPLY + 1);
    return size === 0 ? undefined : JSON.parse(decoder.decode(this.view(wire.RESULT_REPLY)));
  }

  /** A buffer or attachment of the last result, in the module's memory: copy it before the next call. */
  buffer(index: number): Uint8Array {
    return this.view(wire.RESULT_WORDS + 2 * index);
  }

  /** Returns the layout that follows the last result's buffers when it has the flag REPLANNED. */
  newLayout(): wire.ResultLayout | null {
    return JSON.parse(decoder.decode(this.buffer(this.word(wire.RESULT_BUFFERS))));
  }

  private view(word: number): Uint8Array {
    const at = this.word(word);
    return this.bytes.subarray(at, at + this.word(word + 1));
  }

  private finish(at: number): number {
    if (this.bytes.length === 0) this.look();
    this.result = at >>> 2;
    const flags = this.word(wire.RESULT_FLAGS);
    if (flags & wire.FAILED) throw new SkewlessError(this.reply() as wire.FailureReply);
    return flags;
  }

  /** Renews the views, which growing the memory has emptied. */
  private look(): void {
    const { buffer } = this.exports.memory;
    this.views = [];
    this.bytes = new Uint8Array(buffer);
    this.words = new Uint32Array(buffer);
    this.floats = new Float64Array(buffer);
    if (!this.loading) this.checkSwelling();
  }

  private checkSwelling(): void {
    if (this.bytes.length > 2 * this.settled + SWOLLEN_BYTES) this.spend();
  }

  private spend(): void {
    for (const letGo of this.onSpent) letGo();
    this.onSpent.clear();
  }

  /** Refuses a call that a row's getter makes while its batch is being read. */
  checkIdle(): void {
    if (this.busy) throw usageError("skewless was called while it was reading a batch");
  }

  private died(cause: unknown): SkewlessError {
    this.dead = true;
    this.spend();
    if (this.lastWords.includes("out of memory")) return new SkewlessError({ code: "limit", message: "the module ran out of memory" });
    return new SkewlessError({ code: "internal", message: `the module stopped: ${this.lastWords.split("\n")[0] || cause}` });
  }
}

const shared = new WeakMap<WebAssembly.Module, Instance>();

/** The instance that all pipelines of a module share. One that is spent is replaced. */
export function sharedInstance(module: WebAssembly.Module): Instance {
  let instance = shared.get(module);
  if (instance === undefined) {
    instance = new Instance(module);
    instance.onSpent.add(() => shared.delete(module));
    shared.set(module, instance);
  }
  return instance;
}

const spares = new WeakMap<WebAssembly.Module, Instance>();

/** Returns an instance for work that must have one to itself, such as a fit. Starting one takes longer than a small fit does. */
export function borrowInstance(module: WebAssembly.Module): Instance {
  const spare = spares.get(module);
  spares.delete(module);
  return spare ?? new Instance(module);
}

/** Keeps a borrowed instance for the next work, unless it has died or grown. The borrower has released its objects. */
export function giveBack(instance: Instance): void {
  if (!instance.dead && instance.bytes.length <= SWOLLEN_BYTES) spares.set(instance.module, instance);
}
