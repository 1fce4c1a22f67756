import { opened } from "./envelope.js";
import { checkOptions, usageError } from "./errors.js";
import type { Job } from "./job.js";
import { Lease, type Loaded } from "./loaded.js";
import { compile, type WasmSource } from "./module.js";
import { checkNames, requestOf, type TransformOptions } from "./options.js";
import type { ExplainRequest } from "./protocol.js";
import type { Results } from "./results.js";
import type { Row } from "./rows.js";
import { type Spec, specBytes } from "./spec.js";
import type { Batch, Description, Features, Limits, Plan, Report, Validation, Verification } from "./types.js";

export interface LoadOptions {
  /** The module, if not the one beside this file. */
  wasm?: WasmSource | undefined;
  limits?: Limits | undefined;
}

/** A batch whose rows, if it is rows, have that type. */
export type BatchOf<In extends object> = readonly In[] | Exclude<Batch, readonly object[]>;

/** What a call with some options takes: with an envelope, any object. */
type Taken<In extends object, Options> = Options extends { envelope: string } ? object : BatchOf<In>;

/** What `transform` gives for some options. The outputs have the pipeline's own types unless the options change them. */
type Given<Out, Options> = (Options extends { outputs: object } | { layout: object | string } | { ids: string } ? Features : Out) &
  (Options extends { onInvalid: "skip" } ? { kept: Int32Array } : unknown) &
  (Options extends { warnings: true } ? { report: Report } : unknown);

/**
 * Reads a pipeline. The module is compiled on the first call, and shared by all.
 * The type arguments are the `Row` and `Outputs` that `skewless types` writes.
 */
export async function load<In extends object = object, Out = Features>(spec: Spec, options: LoadOptions = {}): Promise<Pipeline<In, Out>> {
  checkOptions(options, ["wasm", "limits"], "load");
  const text = specBytes(spec);
  return new Pipeline(await compile(options.wasm), text, options.limits);
}

/** Frees the pipelines that were dropped without being disposed of, where the runtime can tell. */
const dropped = typeof FinalizationRegistry === "function" ? new FinalizationRegistry<Lease>((lease) => lease.end()) : undefined;

/** A loaded pipeline. All its methods are synchronous. */
export class Pipeline<In extends object = object, Out = Features> {
  private readonly lease = new Lease();
  private disposed = false;

  /** @internal */
  constructor(
    /** @internal */ readonly module: WebAssembly.Module,
    /** @internal */ readonly text: Uint8Array,
    /** @internal */ readonly limits: Limits | undefined,
  ) {
    this.loaded();
    dropped?.register(this, this.lease);
  }

  /** @internal Returns the pipeline in a working instance. One that has died or swollen is replaced unseen. */
  loaded(): Loaded {
    if (this.disposed) throw usageError("the pipeline has been disposed of");
    const loaded = this.lease.loaded ?? this.lease.renew(this.module, this.text, this.limits);
    loaded.instance.checkIdle();
    return loaded;
  }

  /** Checks a batch against every rule. Broken rules are in the report, and are not thrown. */
  validate<const Options extends TransformOptions = object>(batch: Taken<In, Options>, options?: Options): Validation {
    const loaded = this.loaded();
    loaded.validate ??= loaded.job("validate", {});
    const job = options === undefined ? loaded.validate : loaded.job("validate", requestOf(options, "validate"));
    job.run(opened(batch as Batch, options?.envelope), options?.context as Row | undefined);
    const valid = (job.results as Results).marks() as Uint8Array;
    const report = job.reply as Report | undefined;
    return report ? { ...report, valid } : { ok: true, rows: job.rows, invalidRows: 0, violations: [], valid };
  }

  /** Computes the outputs of a batch. If a row breaks a rule that is an error, it throws an error that has the report. */
  transform<const Options extends TransformOptions = object>(batch: Taken<In, Options>, options?: Options): Given<Out, Options> {
    const loaded = this.loaded();
    loaded.transform ??= loaded.job("transform", {});
    const job = options === undefined || onlyInto(options) ? loaded.transform : loaded.job("transform", requestOf(options, "transform"));
    job.run(opened(batch as Batch, options?.envelope), options?.context as Row | undefined, options?.into);
    const results = job.results as Results;
    const kept = options?.onInvalid === "skip" ? results.marks() : undefined;
    const features = results.features(kept?.length ?? job.rows);
    if (kept) addBeside(features, "kept", kept);
    if (options?.warnings) addBeside(features, "report", reportOf(job));
    return features as Given<Out, Options>;
  }

  /** Returns the inputs, features and outputs, each slot's name, and the fingerprints. */
  describe(): Description {
    const { instance, handle } = this.loaded();
    return instance.call("describe", { pipeline: handle }) as Description;
  }

  /** Returns the plan for some outputs, if batches supply those features and have those names in their context. */
  explain(options: { outputs?: readonly string[]; supplied?: readonly string[]; context?: readonly string[] } = {}): Plan {
    checkOptions(options, ["outputs", "supplied", "context"], "explain");
    for (const [option, names] of Object.entries(options)) checkNames(names, option);
    const { instance, handle } = this.loaded();
    return instance.call("explain", { ...(options as ExplainRequest), pipeline: handle });
  }

  /** Transforms the sample that the pipeline carries, and compares each cell with what its source gave. It throws if any differs. */
  verify(): Verification {
    const { instance, handle } = this.loaded();
    return instance.call("verify", { pipeline: handle });
  }

  /** Frees the pipeline. Results that it gave stay valid. */
  dispose(): void {
    this.lease.loaded?.instance.checkIdle();
    this.lease.end();
    this.disposed = true;
  }
}

function onlyInto(options: TransformOptions): boolean {
  for (const key in options) {
    if (key !== "into") return false;
  }
  return typeof options === "object";
}

/** The core makes no report of a batch that broke no rule. */
export function reportOf({ reply, rows }: Pick<Job, "reply" | "rows">): Report {
  return (reply as Report | undefined) ?? { ok: true, rows, invalidRows: 0, violations: [] };
}

function addBeside(features: Features, name: string, value: unknown): void {
  if (Object.hasOwn(features, name)) throw usageError(`an output named "${name}" would hide the result's own "${name}": rename it`);
  (features as Record<string, unknown>)[name] = value;
}
