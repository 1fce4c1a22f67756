import { checkOptions } from "./errors.js";
import { Instance } from "./instance.js";
import { runOnce } from "./job.js";
import { compile } from "./module.js";
import type { LoadOptions, Pipeline } from "./pipeline.js";
import type { Difference } from "./protocol.js";
import type { Spec } from "./spec.js";
import { batchesOf, bytesOf, type TrainingData } from "./training.js";
import { withZones } from "./zones.js";

/** Says what changed from one pipeline to another: for callers, for the model and, given data, how far each output moves. */
export async function diff(
  before: Pipeline | Spec,
  after: Pipeline | Spec,
  data?: TrainingData,
  options: LoadOptions = {},
): Promise<Difference> {
  checkOptions(options, ["wasm", "limits"], "diff");
  const texts = [bytesOf(before), bytesOf(after)] as const;
  const instance = new Instance(await compile(options.wasm));
  const handleOf = (text: Uint8Array) =>
    instance.load("load", { limits: options.limits }, withZones(instance, text, options.limits)).pipeline;
  const { comparison } = instance.call("diff", { old: handleOf(texts[0]), new: handleOf(texts[1]) });
  for await (const batch of data === undefined ? [] : batchesOf(data)) {
    runOnce(instance, "compare", { comparison }, batch);
    runOnce(instance, "compare", { comparison, new: true }, batch);
  }
  return instance.call("difference", { comparison });
}
