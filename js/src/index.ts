export { diff } from "./diff.js";
export { type ErrorCode, SkewlessError } from "./errors.js";
export * from "./foundations.js";
export type { WasmSource } from "./module.js";
export type { TransformOptions, ValidateOptions } from "./options.js";
export { type BatchOf, type LoadOptions, load, Pipeline } from "./pipeline.js";
export type { Spec } from "./spec.js";
export { type StreamBatch, type StreamOptions, type StreamSource, transformStream } from "./stream.js";
export {
  type Draft,
  type FitOptions,
  type Fitted,
  fit,
  type InferOptions,
  infer,
  type PipelineFile,
  Statistics,
  type StatisticsOptions,
  type StatisticsSource,
  type TrainingData,
} from "./training.js";
export type * from "./types.js";
