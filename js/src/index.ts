export { diff } from "./diff.js";
export * from "./foundations.js";
export * from "./serve.js";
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
