import { checkOptions, usageError } from "./errors.js";
import { type Instance, sharedInstance } from "./instance.js";
import { compile, type WasmSource } from "./module.js";
import type { DataSpecReply } from "./protocol.js";

/** The dense or the sparse matrix of a data spec. Each counts its slots from 0. */
export type DataSpecPart = "dense" | "sparse";

/** A run of consecutive slots with one source. */
export interface DataSpecColumn {
  readonly name: string;
  /** 0 for floats, 1 for categories. */
  readonly originalType: number;
  /** The number of slots. That of the last sparse column may be -1, for unknown. */
  readonly size: number;
}

/** A column and its first slot. */
type Placed = DataSpecColumn & { readonly start: number };

/** The column that a slot belongs to, the column's `index`, and the slot's `offset` in it. */
export type Slot = Placed & { index: number; offset: number };

/** An instance holds only the spec that was used last, so a spec needs no disposing of. */
const held = new WeakMap<Instance, DataSpecReply>();

/** Reads tensor_forest's text form. Without text, the spec has no columns. */
export async function parseDataSpec(
  text = "dense_features_size: 0 dense: [] sparse: []",
  options: { wasm?: WasmSource | undefined } = {},
): Promise<DataSpec> {
  checkOptions(options, ["wasm"], "parseDataSpec");
  if (typeof text !== "string") throw usageError("a data spec is a string");
  return new DataSpec(await compile(options.wasm), text);
}

/** The layout of a flattened feature matrix. An edit that is refused changes nothing. */
export class DataSpec {
  #parsed: DataSpecReply;
  readonly #module: WebAssembly.Module;

  /** @internal */
  constructor(module: WebAssembly.Module, text: string) {
    this.#module = module;
    this.#parsed = this.#load(text, {});
  }

  /** The number of dense slots. */
  get denseFeaturesSize(): number {
    return this.#parsed.denseFeaturesSize;
  }

  get dense(): readonly Placed[] {
    return this.#parsed.dense;
  }

  get sparse(): readonly Placed[] {
    return this.#parsed.sparse;
  }

  /** Says which column a slot belongs to. */
  slot(slot: number, part: DataSpecPart = "dense"): Slot {
    const args = { slot: whole(slot, "a slot"), part: checked(part) };
    const instance = this.#instance();
    if (held.get(instance) !== this.#parsed) this.#parsed = this.#load(this.#parsed.text, {}, instance);
    const place = instance.call("slot", { ...args, spec: this.#parsed.spec });
    return { ...(this[part][place.index] as Placed), ...place };
  }

  /** Appends a column. */
  add(column: DataSpecColumn, part: DataSpecPart = "dense"): this {
    return this.#splice(part, this[checked(part)].length, 0, column);
  }

  /** Changes some fields of the column at an index. */
  set(index: number, changes: Partial<DataSpecColumn>, part: DataSpecPart = "dense"): this {
    return this.#splice(part, index, 1, { name: "", originalType: 0, size: 0, ...this[checked(part)][index], ...changes });
  }

  /** Takes out the column at an index. */
  remove(index: number, part: DataSpecPart = "dense"): this {
    return this.#splice(checked(part), index, 1);
  }

  /** Writes the text form. */
  toString(): string {
    return this.#parsed.text;
  }

  toJSON(): string {
    return this.#parsed.text;
  }

  #instance(): Instance {
    const instance = sharedInstance(this.#module);
    instance.checkIdle();
    return instance;
  }

  #splice(part: DataSpecPart, index: number, count: number, column?: DataSpecColumn): this {
    if (column !== undefined) {
      checkOptions(column, ["name", "originalType", "size", "start"], "a column");
      if (typeof column.name !== "string") throw usageError("a column's name must be a string");
      whole(column.originalType, "a column's originalType");
      whole(column.size, "a column's size");
    }
    const { name, originalType, size } = column ?? {};
    this.#parsed = this.#load(this.#parsed.text, { name, originalType, size, part, index: whole(index, "an index"), count });
    return this;
  }

  #load(text: string, edit: object, instance = this.#instance()): DataSpecReply {
    const parsed = instance.call("dataSpec", edit, text);
    const previous = held.get(instance);
    if (previous) instance.release(previous.spec);
    held.set(instance, parsed);
    for (const columns of [parsed.dense, parsed.sparse]) Object.freeze(columns).forEach(Object.freeze);
    return parsed;
  }
}

function checked(part: DataSpecPart): DataSpecPart {
  if (part !== "dense" && part !== "sparse") throw usageError('the part of a data spec is "dense" or "sparse"');
  return part;
}

/** Returns a number that the core will read as it is. */
export function whole(value: number, what: string): number {
  if (!Number.isSafeInteger(value)) {
    throw usageError(`${what} must be a whole number, not ${typeof value === "string" ? JSON.stringify(value) : String(value)}`);
  }
  return value;
}
