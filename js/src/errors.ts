import type { FailureReply, Report } from "./protocol.js";

/** Whose fault an error is. */
export type ErrorCode = FailureReply["code"];

type Details = Omit<FailureReply, "cause"> & { cause?: string };

/** Every error of skewless. Those about a pipeline or data are worded by the core, alike in every runtime. */
export class SkewlessError extends Error {
  override readonly name = "SkewlessError";
  declare readonly code: ErrorCode;
  /** The place in the pipeline file, such as `features.x.input`. */
  declare readonly path?: string;
  declare readonly line?: number;
  declare readonly column?: number;
  declare readonly hint?: string;
  /** The rules that were broken, if the code is "invalid". */
  declare readonly report?: Report;

  // The core's cause is a part of its message, and would be taken here for an earlier error.
  constructor({ message, cause: _, ...details }: Details) {
    super(message);
    Object.assign(this, details);
  }
}

export const usageError = (message: string): SkewlessError => new SkewlessError({ code: "usage", message });
export const dataError = (message: string): SkewlessError => new SkewlessError({ code: "data", message });

/** The name of a value's built-in type, such as "Object" or "Promise", which is the same in every realm. */
export const kindOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** Refuses an option that is not known, since a misspelt one would otherwise be ignored. */
export function checkOptions(options: object, known: readonly string[], of: string): void {
  if (typeof options !== "object" || options === null) throw usageError(`the options of ${of} must be an object`);
  for (const key in options) {
    if (!known.includes(key)) throw usageError(`${of} has no option ${JSON.stringify(key)}. Its options are ${known.join(", ")}.`);
  }
}
