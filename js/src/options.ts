// The options of a call, and the request to the core that they become.

import { checkOptions, kindOf, usageError } from "./errors.js";
import type { Layout, NumberArray } from "./types.js";

/** The options of `validate`. What it passes, `transform` with the same options never refuses. */
export interface ValidateOptions {
  /** Names of outputs, features or inputs. Only what they need is read and computed. */
  outputs?: readonly string[] | undefined;
  /** Names of features that the batch holds already computed. Any other feature's name in a batch is an unknown key. */
  supplied?: readonly string[] | undefined;
  /** The values that all rows share. What depends on them alone is computed once. */
  context?: object | undefined;
  /** The member of the batch, or of its JSON text, that holds the rows, such as "instances". */
  envelope?: string | undefined;
  /** A layout for every output that is a list, or layouts by output. */
  layout?: Layout | Readonly<Record<string, Layout>> | undefined;
  /** By default an id is an int32 if all of its feature's fit. */
  ids?: "int64" | undefined;
  /** Lets missing numbers reach the outputs, as NaN. */
  allowMissing?: boolean | undefined;
  /** Lets infinities reach the outputs. */
  allowInfinite?: boolean | undefined;
}

export interface TransformOptions extends ValidateOptions {
  /** By default an invalid row fails the call. With "skip" it is left out, and the result's `kept` has the indexes of the others. */
  onInvalid?: "fail" | "skip" | undefined;
  /** Also checks the rules that are warnings. The result's `report` lists them, and why any row was skipped. */
  warnings?: boolean | undefined;
  /** Arrays to write outputs into, by name, in place of new ones. */
  into?: Record<string, NumberArray> | undefined;
}

/** `validate` takes them all, so that one object of options can serve both calls. */
export const CALL_OPTIONS = [
  "outputs",
  "supplied",
  "context",
  "envelope",
  "layout",
  "ids",
  "allowMissing",
  "allowInfinite",
  "onInvalid",
  "warnings",
  "into",
];

export function checkNames(names: unknown, option: string): void {
  const areNames = Array.isArray(names) && names.every((name) => typeof name === "string");
  if (names !== undefined && !areNames) throw usageError(`"${option}" must be an array of names`);
}

function checkFlag(flag: unknown, option: string): void {
  if (flag !== undefined && typeof flag !== "boolean") throw usageError(`"${option}" must be true or false`);
}

export function skipsInvalid(onInvalid: unknown = "fail"): boolean {
  if (onInvalid !== "fail" && onInvalid !== "skip") throw usageError('"onInvalid" must be "fail" or "skip"');
  return onInvalid === "skip";
}

/** Checks a call's options, and returns the arguments of the core's method of that name. */
export function requestOf(options: TransformOptions, method: "transform" | "validate"): object {
  checkOptions(options, CALL_OPTIONS, method);
  const { outputs, supplied, context, envelope, layout, ids, allowMissing, allowInfinite, warnings } = options;
  checkNames(outputs, "outputs");
  checkNames(supplied, "supplied");
  checkFlag(allowMissing, "allowMissing");
  checkFlag(allowInfinite, "allowInfinite");
  checkFlag(warnings, "warnings");
  if (context !== undefined && kindOf(context) !== "Object") throw usageError('"context" must be one row: a plain object');
  if (envelope !== undefined && typeof envelope !== "string") throw usageError('"envelope" must be the name of a member');
  if (ids !== undefined && ids !== "int64") throw usageError('"ids" must be "int64"');
  return {
    outputs,
    supplied,
    context: context && Object.keys(context),
    layouts: typeof layout === "string" ? { "": layout } : layout,
    wideIds: ids === "int64" || undefined,
    skipInvalid: (skipsInvalid(options.onInvalid) && method === "transform") || undefined,
    allowMissing,
    allowInfinite,
    warnings,
  };
}
