import { kindOf, usageError } from "./errors.js";
import { encoder } from "./instance.js";

/** A pipeline file: its JSON text, the bytes of that, or the parsed object. */
export type Spec = string | Uint8Array | ArrayBuffer | object;

/** Returns a pipeline's text as bytes of its own, which later changes of the caller's cannot reach. */
export function specBytes(spec: Spec): Uint8Array {
  const kind = kindOf(spec);
  if (ArrayBuffer.isView(spec)) return new Uint8Array(spec.buffer, spec.byteOffset, spec.byteLength).slice();
  if (kind === "ArrayBuffer") return new Uint8Array(spec as ArrayBuffer).slice();
  // This is what import("./pipeline.json") gives.
  if (kind === "Module" && "default" in (spec as object)) return specBytes((spec as { default: Spec }).default);
  if (kind === "Object" || kind === "Array") return encoder.encode(JSON.stringify(spec, spell));
  if (typeof spec === "string" && !/^[^{]*\.json$/.test(spec)) return encoder.encode(spec);
  const given = typeof spec === "string" ? "the name of a file" : `of type ${kind}`;
  throw usageError(`a pipeline is an object, its JSON text or the bytes of that, but this is ${given}. Read it first.`);
}

/** Spells the values that JSON.stringify would refuse or lose, as the core reads them. */
function spell(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}
