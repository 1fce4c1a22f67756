// The page's way into the core: the package's own functions, and the module's methods that only the page uses.
import type { Batch, Pipeline } from "../../../../js/src/index.js";
import { load } from "../../../../js/src/index.js";
import { type Instance, sharedInstance } from "../../../../js/src/instance.js";
import { Job, runOnce } from "../../../../js/src/job.js";
import { compile } from "../../../../js/src/module.js";
import type { Problem, Progress } from "../model.js";

export const instance = async (): Promise<Instance> => sharedInstance(await compile());

let loaded: { text: string; pipeline: Pipeline } | undefined;

/** Loads a pipeline, which lasts until another is loaded. An analysis and the rows that are then traced share one. */
export async function pipelineOf(text: string): Promise<Pipeline> {
  if (loaded?.text !== text) {
    const pipeline = await load(text);
    loaded?.pipeline.dispose();
    loaded = { text, pipeline };
  }
  return loaded.pipeline;
}

/** Takes a batch through one of a pipeline's views, which are in the core's package preview. */
export function view<T>(pipeline: Pipeline, method: "survey" | "trace" | "marks", batch: Batch, args: object = {}): T {
  const { instance: on, handle } = pipeline.loaded();
  return runOnce(on, method, { ...args, pipeline: handle }, batch) as T;
}

export function problemOf(error: unknown): Problem {
  // A browser refuses to read a file that is no longer as it was when it was chosen.
  if (error instanceof DOMException && ["NotReadableError", "NotFoundError"].includes(error.name)) {
    return { code: "format", message: "the data file has changed or moved since it was opened. Open it again." };
  }
  const { code = "data", message, path, line, column, report } = error as Problem;
  return { code, message, path, line, column, report };
}

const PROGRESS_INTERVAL_MS = 80;

/** Hears of the progress of this worker's job, if the page wants to. */
export const listener: { progress?: Progress | undefined } = {};

/** Names the work that follows, and reports its rows as the core takes them. */
export function startStage(name: string): void {
  let last = -Infinity;
  Job.onRows = (rows) => {
    if (!listener.progress || performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    listener.progress(name, rows);
  };
}
