import { checkOptions, usageError } from "./errors.js";
import { borrowInstance, decoder, giveBack, type Instance, type Method, type Reply, type Request } from "./instance.js";
import { Job, runOnce } from "./job.js";
import { compile } from "./module.js";
import { skipsInvalid } from "./options.js";
import { type LoadOptions, Pipeline } from "./pipeline.js";
import type * as protocol from "./protocol.js";
import { type Spec, specBytes } from "./spec.js";
import type { Batch, Drift, SavedStatistics, Summary } from "./types.js";
import { withZones } from "./zones.js";

/** One batch, or a function that gives all the batches each time that it is called. */
export type TrainingData = Batch | (() => Iterable<Batch> | AsyncIterable<Batch>);

export interface InferOptions {
  /** The column to predict. It is no feature, and is needed in training only. */
  label?: string | undefined;
  /** For dates such as 01/02/2024, if none in their column shows which part is the day. */
  dateOrder?: "dmy" | "mdy" | undefined;
  /** For numbers such as 1,234, if none in their column shows which mark is the decimal one. */
  decimal?: "." | "," | undefined;
}

/** A pipeline file: parsed, and as text that is laid out for people. `load` takes either. */
export interface PipelineFile {
  spec: Record<string, unknown>;
  text: string;
}

/** A spec, and what was made of each column and why. */
export interface Draft extends PipelineFile, protocol.Draft {}

export interface FitOptions extends LoadOptions {
  /** By default an invalid row fails the fit. */
  onInvalid?: "fail" | "skip" | undefined;
  /** Has the pipeline carry the statistics of its inputs, as a baseline for drift. They hold values of the data. */
  statistics?: boolean | undefined;
  /** An older pipeline whose slots are to stay. Its vocabularies and boundaries are kept, and all else is fitted anew. */
  like?: Pipeline | Spec | undefined;
}

export interface Fitted extends PipelineFile, Omit<protocol.AdvanceReply, "done"> {}

export interface StatisticsOptions extends LoadOptions {
  /** Gathers this pipeline's inputs, as it reads them. Without one, every column is gathered. */
  pipeline?: Pipeline | Spec | undefined;
  /** Names that a file's columns are matched to whatever their letter case and spacing, such as those of a baseline. */
  expected?: readonly string[] | undefined;
}

/** Statistics, as they are or saved, or a pipeline that carries some. */
export type StatisticsSource = Statistics | SavedStatistics | Pipeline | Spec;

const INFER_OPTIONS = ["label", "dateOrder", "decimal"];

/** @internal */
export function bytesOf(source: StatisticsSource): Uint8Array {
  return source instanceof Pipeline ? source.text : specBytes(source);
}

function attachedFile(instance: Instance): PipelineFile {
  const text = decoder.decode(instance.buffer(0));
  return { spec: JSON.parse(text), text };
}

/** @internal */
export const batchesOf = (data: TrainingData) => (typeof data === "function" ? data() : [data]);

/** Gathers the statistics of batches: to describe them, to infer a spec, or to ask whether they have drifted. */
export class Statistics {
  private job: Job | undefined;
  private readonly handle: number;

  private constructor(
    instance: Instance,
    private readonly pipeline: Uint8Array | undefined,
    { limits, expected }: StatisticsOptions,
  ) {
    this.handle = instance.call("statistics", { limits }, pipeline).statistics;
    this.job = new Job(instance, "gather", { statistics: this.handle, expected });
  }

  /** Makes empty statistics. They have an instance of the module to themselves, which a large batch elsewhere cannot replace. */
  static async create(options: StatisticsOptions = {}): Promise<Statistics> {
    checkOptions(options, ["pipeline", "expected", "wasm", "limits"], "Statistics.create");
    const { pipeline, wasm } = options;
    const loaded = pipeline instanceof Pipeline ? pipeline : undefined;
    const module = wasm === undefined && loaded ? loaded.module : await compile(wasm);
    const text = pipeline === undefined ? undefined : bytesOf(pipeline);
    return new Statistics(borrowInstance(module), text, { ...options, limits: options.limits ?? loaded?.limits });
  }

  private open(): Job {
    if (this.job === undefined) throw usageError("the statistics have been disposed of");
    this.job.instance.checkIdle();
    return this.job;
  }

  private call<Name extends Method>(method: Name, args: Omit<Request<Name>, "statistics">, payload?: Uint8Array): Reply<Name> {
    return this.open().instance.call(method, { ...args, statistics: this.handle } as Request<Name>, payload);
  }

  /** Counts a batch. If that throws, nothing of it has been counted. */
  add(batch: Batch): this {
    this.open().run(batch);
    return this;
  }

  /** Adds statistics that were gathered elsewhere, in any runtime. */
  merge(other: StatisticsSource): this {
    this.call("mergeStatistics", {}, bytesOf(other));
    return this;
  }

  /** Describes each column. */
  summary(): Summary {
    return this.call("saveStatistics", { figuresOnly: true });
  }

  /** The statistics as plain data. They hold values of the data: up to 32,768 of each column or, if compact, 1,024. */
  save(options: { compact?: boolean | undefined } = {}): SavedStatistics {
    checkOptions(options, ["compact"], "save");
    return this.call("saveStatistics", options);
  }

  /** Lets `JSON.stringify` save the statistics. */
  toJSON(): SavedStatistics {
    return this.save();
  }

  /** Compares with a baseline, which by default is what the pipeline carries. The threshold is the least distance that counts. */
  drift(options: { baseline?: StatisticsSource | undefined; threshold?: number | undefined } = {}): Drift {
    checkOptions(options, ["baseline", "threshold"], "drift");
    const { baseline, threshold } = options;
    return this.call("drift", { threshold }, baseline === undefined ? this.pipeline : bytesOf(baseline));
  }

  /** Drafts a spec for the data so far. */
  infer(options: InferOptions = {}): Draft {
    checkOptions(options, INFER_OPTIONS, "infer");
    for (const [key, value] of Object.entries(options)) {
      if (value !== undefined && typeof value !== "string") throw usageError(`the option ${key} of infer must be a string`);
    }
    return { ...this.call("infer", options), ...attachedFile(this.open().instance) };
  }

  /** Forgets all that has been gathered, as at the start of a new hour or day. */
  clear(): void {
    this.call("clearStatistics", {});
  }

  /** Frees the statistics now, rather than when they are collected. */
  dispose(): void {
    const { job } = this;
    if (job === undefined) return;
    job.instance.checkIdle();
    this.job = undefined;
    job.close();
    job.instance.release(this.handle);
    giveBack(job.instance);
  }
}

/** Drafts a spec whose main output is "x". */
export async function infer(data: TrainingData, options: InferOptions & LoadOptions = {}): Promise<Draft> {
  checkOptions(options, [...INFER_OPTIONS, "wasm", "limits"], "infer");
  const { wasm, limits, ...choices } = options;
  const statistics = await Statistics.create({ wasm, limits });
  try {
    for await (const batch of batchesOf(data)) statistics.add(batch);
    return statistics.infer(choices);
  } finally {
    statistics.dispose();
  }
}

/** Learns a spec's missing parameters. It goes through the data once for each learned feature in the longest chain of them. */
export async function fit(spec: Spec, data: TrainingData, options: FitOptions = {}): Promise<Fitted> {
  checkOptions(options, ["onInvalid", "statistics", "like", "wasm", "limits"], "fit");
  const { statistics, limits } = options;
  const skipInvalid = skipsInvalid(options.onInvalid);
  const text = specBytes(spec);
  const like = options.like === undefined ? undefined : decoder.decode(bytesOf(options.like));
  const instance = borrowInstance(await compile(options.wasm));
  const { text: fitted, ...result } = await fitIn(instance, text, data, { skipInvalid, statistics, like, limits });
  giveBack(instance);
  return { ...result, spec: JSON.parse(fitted), text: fitted };
}

/** @internal Gives the core the data as often as it asks for it. The platform supplies the rules of any time zone that the spec names. */
export async function fitIn(
  instance: Instance,
  spec: Uint8Array,
  data: TrainingData,
  request: protocol.FitRequest,
): Promise<Omit<Fitted, "spec">> {
  const { fit } = instance.load("fit", request, withZones(instance, spec, request.limits));
  try {
    for (;;) {
      for await (const batch of batchesOf(data)) runOnce(instance, "learn", { fit }, batch);
      const { done, ...result } = instance.call("advance", { fit });
      if (done) return { ...result, text: decoder.decode(instance.buffer(0)) };
    }
  } finally {
    instance.release(fit);
  }
}
