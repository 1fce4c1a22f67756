// The entry "skewless/serve": all that serving needs, on a smaller module that can neither train nor check tensors.
export { type ErrorCode, SkewlessError } from "./errors.js";
export type { WasmSource } from "./module.js";
export type { TransformOptions, ValidateOptions } from "./options.js";
export { type BatchOf, type LoadOptions, load, Pipeline } from "./pipeline.js";
export type { Spec } from "./spec.js";
export { type StreamBatch, type StreamOptions, type StreamSource, transformStream } from "./stream.js";
export type * from "./types.js";
