import { DataSpec, whole } from "./dataspec.js";
import { checkOptions, usageError } from "./errors.js";
import { decoder, Instance, type Method, type Reply, type Request } from "./instance.js";
import { Job } from "./job.js";
import { compile, type WasmSource } from "./module.js";
import type { CollectedColumn, SavedStatistics } from "./protocol.js";
import { stringsOf } from "./results.js";
import { specBytes } from "./spec.js";
import type { Batch, Column, Feature, Features, NumberArray } from "./types.js";

/** What a feature means to a model, and so how it is stored. */
export type Semantic = "numerical" | "categorical" | "categorical_set" | "hash" | "boolean";

/** A semantic, alone or with any keys of a pipeline's input, such as `type`, `missing` or `separator`. */
export type FeatureDefinition = Semantic | { semantic: Semantic; [setting: string]: unknown };

export interface CollectorOptions {
  /** The features of every append that names none. */
  features?: Readonly<Record<string, FeatureDefinition>> | undefined;
  /** The most that it holds. The default is 256 MiB. */
  memoryBytes?: number | undefined;
  wasm?: WasmSource | undefined;
}

/** One split of one model. By default, the training split of the model "". */
export interface Dataset {
  model?: string | undefined;
  split?: "training" | "validation" | undefined;
}

export interface AppendOptions extends Dataset {
  /** The columns to collect. By default they are the collector's features, else all that the model has. */
  features?: Readonly<Record<string, FeatureDefinition>> | undefined;
}

export interface ReadOptions extends Dataset {
  /** By default all are read. They must have equally many rows. */
  features?: readonly string[] | undefined;
}

/** The distinct values of a feature, the commonest first and those equally common in rising order. */
export interface Dictionary {
  values: string[] | bigint[];
  counts: number[];
}

/** Gathers training examples into columns, by model, feature and split. All its methods are synchronous. */
export class Collector {
  /** The collector has an instance of its own. It holds the rows, so it is never replaced. */
  #instance: Instance | undefined;
  readonly #handle: number;
  readonly #features: CollectorOptions["features"];
  /** The job of the last append, which the next may use again. */
  #last: { args: string; job: Job } | undefined;

  static async create(options: CollectorOptions = {}): Promise<Collector> {
    checkOptions(options, ["features", "memoryBytes", "wasm"], "Collector.create");
    if (whole(options.memoryBytes ?? 1, "memoryBytes") < 1) throw usageError("memoryBytes must be at least 1");
    return new Collector(await compile(options.wasm), options);
  }

  private constructor(module: WebAssembly.Module, options: CollectorOptions) {
    if (!(module instanceof WebAssembly.Module)) throw usageError("a collector is made by `await Collector.create(options)`");
    this.#instance = new Instance(module);
    this.#handle = this.#instance.call("collector", { memoryBytes: options.memoryBytes }).collector;
    this.#features = options.features;
  }

  /** Adds a batch, and returns its number of rows. If it throws, nothing of the batch has been added. */
  append(batch: Batch, options: AppendOptions = {}): number {
    checkDataset(options, ["features"], "append");
    const instance = this.#ready();
    const args = decoder.decode(specBytes({ ...options, features: options.features ?? this.#features, collector: this.#handle }));
    if (this.#last?.args !== args) {
      this.#closeJob();
      this.#last = { args, job: new Job(instance, "collect", JSON.parse(args)) };
    }
    this.#last.job.run(batch);
    return this.#last.job.rows;
  }

  /** Adds the values of one feature: an array, a typed array, or `{ values, rowSplits }` for a set. */
  appendFeature(name: string, definition: FeatureDefinition, values: Column, to: Dataset = {}): number {
    checkDataset(to, [], "appendFeature");
    // As a matrix, bytes cannot be taken for the contents of a file, whatever their name.
    const column = ArrayBuffer.isView(values) ? { data: values as NumberArray, shape: [(values as NumberArray).length] } : values;
    return this.append({ [name]: column }, { ...to, features: { [name]: definition } });
  }

  /** Returns the number of rows. */
  count(options: ReadOptions = {}): number {
    return this.#read("collectedCount", options, "count").rows;
  }

  /** The size of all that has been collected, which is what `memoryBytes` bounds. */
  get bytes(): number {
    return this.#call("collectedBytes", {}).bytes;
  }

  /** Returns a copy of each feature, in the forms that `transform` gives: `{ data, shape }`, or `{ values, rowSplits }` for a set. */
  columns(options: ReadOptions = {}): Features {
    const { rows, columns } = this.#read("collectedTable", options, "columns");
    const stream = this.#ready().buffer(0);
    return Object.fromEntries(columns.map((column) => [column.name, featureOf(column, rows, stream)]));
  }

  /** Returns the rows as an Arrow IPC stream, which apache-arrow's `tableFromIPC` and pyarrow's `open_stream` read. */
  toArrow(options: ReadOptions = {}): Uint8Array<ArrayBuffer> {
    this.#read("collectedTable", options, "toArrow");
    return this.#ready().buffer(0).slice();
  }

  /** Returns each feature's statistics, as the JSON that `skewless stats` writes and reads. */
  statistics(options: ReadOptions = {}): SavedStatistics {
    return this.#read("collectedStatistics", options, "statistics");
  }

  /** Counts the values of a categorical feature or set, exactly: those that occur `minCount` times or more, up to `size` of them. */
  dictionary(feature: string, options: Dataset & { minCount?: number; size?: number } = {}): Dictionary {
    checkDataset(options, ["minCount", "size"], "dictionary");
    if (whole(options.minCount ?? 1, "minCount") < 1 || whole(options.size ?? 1, "size") < 1) {
      throw usageError("minCount and size must be at least 1");
    }
    const { type, values, counts } = this.#call("collectedDictionary", {
      ...options,
      feature,
    });
    const texts = values as string[];
    return { values: type === "string" ? texts : texts.map(BigInt), counts };
  }

  /** Returns the layout of a model's features. A set is a sparse column, as wide as its longest row. */
  dataSpec(options: Pick<Dataset, "model"> = {}): DataSpec {
    checkDataset(options, [], "dataSpec");
    return new DataSpec(this.#ready().module, this.#call("collectedDataSpec", options));
  }

  /** Drops everything; or given a model, that model; or given a split, only its rows. */
  reset(options: Dataset = {}): void {
    checkDataset(options, [], "reset");
    this.#call("resetCollector", options);
  }

  /** Frees the collector. What it gave stays valid. */
  dispose(): void {
    this.#instance = undefined;
    this.#last = undefined;
  }

  #ready(): Instance {
    if (this.#instance === undefined) throw usageError("the collector has been disposed of");
    if (this.#instance.busy) throw usageError("the collector was called while it was reading a batch");
    return this.#instance;
  }

  #closeJob(): void {
    this.#last?.job.close();
    this.#last = undefined;
  }

  #call<Name extends Method>(method: Name, args: object): Reply<Name> {
    const instance = this.#ready();
    this.#closeJob();
    return instance.call(method, { ...args, collector: this.#handle } as Request<Name>);
  }

  #read<Name extends Method>(method: Name, options: ReadOptions, of: string): Reply<Name> {
    checkDataset(options, ["features"], of);
    const { features } = options;
    if (features !== undefined && !(Array.isArray(features) && features.length > 0 && features.every((name) => typeof name === "string"))) {
      throw usageError(`the features of ${of} must be an array of names`);
    }
    return this.#call(method, options);
  }
}

function checkDataset(options: Dataset, others: string[], of: string): void {
  checkOptions(options, ["model", "split", ...others], of);
  if (options.model !== undefined && typeof options.model !== "string") throw usageError("a model's name must be a string");
}

const ARRAYS = { float32: Float32Array, int64: BigInt64Array, uint64: BigUint64Array };

function featureOf(column: CollectedColumn, rows: number, stream: Uint8Array): Feature {
  const { type, count } = column;
  const copy = (extent: number[]) => stream.slice(...extent).buffer;
  const unpack = ([start = 0]: number[], flip: number) =>
    new Uint8Array(count).map((_, i) => (((stream[start + (i >> 3)] as number) >> (i & 7)) & 1) ^ flip);
  const missing = column.nulls > 0 ? unpack(column.valid, 1) : undefined;
  let values: Feature["values"];
  if (type === "string") {
    values = stringsOf(stream.subarray(...column.values), new Int32Array(copy(column.offsets)), missing);
  } else {
    values = type === "bool" ? unpack(column.values, 0) : new ARRAYS[type as keyof typeof ARRAYS](copy(column.values));
  }
  if (column.semantic === "categorical_set") return { values, rowSplits: new Int32Array(copy(column.splits)) } as Feature;
  const feature = { data: values, shape: [rows, column.width] } as Feature;
  if (type !== "string" && type !== "float32") feature.missing = missing ?? new Uint8Array(count);
  return feature;
}
