import { formatOf } from "./columns.js";
import { whole } from "./dataspec.js";
import { checkOptions, SkewlessError, usageError } from "./errors.js";
import { sharedInstance } from "./instance.js";
import { compile, type WasmSource } from "./module.js";
import { type CheckedLists, KINDS, type TensorNames, Tensors } from "./tensors.js";

/** Values in row-major order. */
export interface Tensor {
  shape: ArrayLike<number | bigint>;
  /** An array or a typed array. In an array, a float may be "NaN", "Infinity" or "-Infinity". */
  values: ArrayLike<number | bigint | string>;
}

/** A batch before it is checked. A list that is left out is empty. */
export type TensorLists = { readonly [List in keyof CheckedLists]?: readonly Tensor[] | undefined };

export interface CheckOptions {
  /** By default it is read from the first dense feature, else the first sparse float shape, else the first sparse int shape. */
  batchSize?: number | undefined;
  /** The features' names as columns of a batch. By default they are dense_float_0, dense_float_1 and so on. */
  names?: Partial<TensorNames> | undefined;
  wasm?: WasmSource | undefined;
}

type Details = ConstructorParameters<typeof SkewlessError>[0];

/** The first rule that a batch of tensors breaks. */
export class TensorError extends SkewlessError {
  constructor(
    details: Details,
    /** Such as "index_order". */
    readonly rule: string,
    /** Such as "sparse_int_indices". It is empty if no one list is at fault. */
    readonly list: string,
    /** The index of the feature in the list, or -1. */
    readonly index: number,
  ) {
    super(details);
  }
}

/** The lists of a batch, in the order in which the core takes them. */
const LISTS = [
  "dense_float",
  "sparse_float_indices",
  "sparse_float_values",
  "sparse_float_shapes",
  "sparse_int_indices",
  "sparse_int_values",
  "sparse_int_shapes",
] as const;

/** Checks a batch of dense and sparse tensors, and throws a `TensorError` if it breaks a rule. */
export async function checkTensors(lists: TensorLists, options: CheckOptions = {}): Promise<Tensors> {
  checkOptions(options, ["batchSize", "names", "wasm"], "checkTensors");
  if (whole(options.batchSize ?? 0, "batchSize") < 0) throw usageError("batchSize cannot be negative");
  const module = await compile(options.wasm);
  const typed = typedLists(lists);
  const verdict = sharedInstance(module).call("checkTensors", { batchSize: options.batchSize ?? -1 }, outlineOf(typed));
  if (verdict.failure) throw new TensorError(verdict.failure, verdict.rule, verdict.list, verdict.index);
  const checked = Object.fromEntries(
    LISTS.map((list, i) => [
      list,
      typed[i]?.map(({ shape, values }) => ({ shape: [Number(shape[0]), Number(shape[1])].slice(0, shape.length), values })),
    ]),
  );
  return new Tensors(
    verdict.batchSize,
    checked as unknown as CheckedLists,
    namesOf(checked as unknown as CheckedLists, options.names ?? {}),
  );
}

function namesOf(lists: CheckedLists, given: Partial<TensorNames>): TensorNames {
  checkOptions(given, KINDS, '"names"');
  const entries = KINDS.map((kind) => {
    const features = kind === "dense_float" ? lists[kind] : lists[`${kind}_values`];
    const names = given[kind] ?? features.map((_, index) => `${kind}_${index}`);
    if (!Array.isArray(names) || names.length !== features.length || names.some((name) => typeof name !== "string")) {
      throw usageError(`names.${kind} must be an array of ${features.length} strings, one for each feature`);
    }
    return [kind, [...names]];
  });
  return Object.fromEntries(entries);
}

interface Typed {
  shape: BigInt64Array;
  values: Float32Array | BigInt64Array;
}

/** Gives each tensor its typed array. One that has it already is not copied. */
function typedLists(lists: TensorLists): Typed[][] {
  if (typeof lists !== "object" || lists === null) throw usageError(`a batch of tensors is an object of the lists ${LISTS.join(", ")}`);
  const unknown = Object.keys(lists).find((key) => !(LISTS as readonly string[]).includes(key));
  if (unknown !== undefined) {
    throw usageError(`a batch of tensors has no list ${JSON.stringify(unknown)}. Its lists are ${LISTS.join(", ")}.`);
  }
  return LISTS.map((list) => {
    const tensors = lists[list] ?? [];
    if (!Array.isArray(tensors)) throw usageError(`${list} must be an array of { shape, values }`);
    return Array.from(tensors, (tensor: Tensor | undefined, index) => {
      const fail = (problem: string): never => {
        const path = `${list}[${index}]`;
        throw new TensorError({ code: "invalid", path, message: `${path}: ${problem} (rule value_type)` }, "value_type", list, index);
      };
      if (!tensor || !isArray(tensor.shape) || !isArray(tensor.values)) {
        return fail("expected { shape, values }, each an array or a typed array");
      }
      const convert = list === "dense_float" || list === "sparse_float_values" ? floatsOf : integersOf;
      return { shape: integersOf(tensor.shape, (problem) => fail(`in the shape, ${problem}`)), values: convert(tensor.values, fail) };
    });
  });
}

const isArray = (value: unknown): boolean => Array.isArray(value) || formatOf(value) !== undefined;
const isA = (array: unknown, name: string): boolean => (array as Float32Array)[Symbol.toStringTag] === name;

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

function floatsOf(values: ArrayLike<unknown>, fail: (problem: string) => never): Float32Array {
  if (isA(values, "Float32Array")) return values as Float32Array;
  const floats = new Float32Array(values.length);
  for (let i = 0; i < floats.length; i++) {
    const value = values[i];
    const isNumber =
      typeof value === "number" || typeof value === "bigint" || value === "NaN" || value === "Infinity" || value === "-Infinity";
    if (!isNumber) fail(`value ${i} is ${describe(value)}, expected a number`);
    floats[i] = Number(value);
    if (Math.abs(floats[i] as number) === Infinity && Number.isFinite(Number(value))) {
      fail(`value ${i} is ${value}, expected a number within the range of float32`);
    }
  }
  return floats;
}

function integersOf(values: ArrayLike<unknown>, fail: (problem: string) => never): BigInt64Array {
  if (isA(values, "BigInt64Array")) return values as BigInt64Array;
  const integers = new BigInt64Array(values.length);
  // Setting halves spares a bigint for each number, but asking for a short array's buffer costs more than that.
  const halves = integers.length > 8 ? new Int32Array(integers.buffer) : undefined;
  for (let i = 0; i < integers.length; i++) {
    const value = values[i];
    const isSafe = Number.isSafeInteger(value);
    if (isSafe && halves) {
      halves[2 * i] = value as number;
      halves[2 * i + 1] = Math.floor((value as number) / 2 ** 32);
      continue;
    }
    const exact = isSafe || (typeof value === "string" && /^-?\d{1,19}$/.test(value)) ? BigInt(value as number | string) : value;
    if (typeof exact !== "bigint" || BigInt.asIntN(64, exact) !== exact) {
      fail(`value ${i} is ${describe(value)}, expected an int64: a safe integer, or a bigint`);
    }
    integers[i] = exact as bigint;
  }
  return integers;
}

/** Kept from call to call, since a fresh buffer costs more than filling it. */
let outline = new BigInt64Array(0);
const LARGEST_KEPT = 4 << 20;

const IS_READ = LISTS.map((list) => list.endsWith("indices") || list.endsWith("shapes"));
const NOTHING = new BigInt64Array(0);

/** Writes what the core checks: all but the features' values. */
function outlineOf(lists: Typed[][]): Uint8Array {
  const numbersOf = (list: number, { values }: Typed) => (IS_READ[list] ? (values as BigInt64Array) : NOTHING);
  let size = 0;
  for (const [list, tensors] of lists.entries()) {
    // A list has its length, and each tensor three counts before its shape and its numbers.
    size += tensors.reduce((sum, tensor) => sum + 3 + tensor.shape.length + numbersOf(list, tensor).length, 1);
  }
  const words = size > outline.length ? new BigInt64Array(size) : outline;
  if (size <= LARGEST_KEPT) outline = words;
  let at = 0;
  for (const [list, tensors] of lists.entries()) {
    words[at++] = BigInt(tensors.length);
    for (const tensor of tensors) {
      const numbers = numbersOf(list, tensor);
      for (const count of [tensor.shape.length, tensor.values.length, numbers.length]) words[at++] = BigInt(count);
      words.set(tensor.shape, at);
      words.set(numbers, at + tensor.shape.length);
      at += tensor.shape.length + numbers.length;
    }
  }
  return new Uint8Array(words.buffer, 0, 8 * size);
}
