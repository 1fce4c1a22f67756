// The page's way into the core: the package's own functions, and the module's methods that only the page uses.
import type { Batch, Pipeline, Report } from "../../../../js/src/index.js";
import { load } from "../../../../js/src/index.js";
import { type Instance, sharedInstance } from "../../../../js/src/instance.js";
import { Job } from "../../../../js/src/job.js";
import { compile } from "../../../../js/src/module.js";
import type { Progress, Sheet } from "../model.js";

export const instance = async (): Promise<Instance> => sharedInstance(await compile());

/** Loads a pipeline for the length of some work. */
export async function withPipeline<T>(text: string, work: (pipeline: Pipeline) => T | Promise<T>): Promise<T> {
  const pipeline = await load(text);
  try {
    return await work(pipeline);
  } finally {
    pipeline.dispose();
  }
}

function runOnce<T>(on: Instance, method: string, args: Record<string, unknown>, batch: Batch): T {
  const job = new Job(on, method, args);
  try {
    job.run(batch);
    return job.reply as T;
  } finally {
    job.close();
  }
}

/** Takes a batch through one of a pipeline's views in core/inside/learn/preview. */
export function view<T>(pipeline: Pipeline, method: "survey" | "trace" | "rehearse", batch: Batch): T {
  const loaded = pipeline.loaded();
  return runOnce(loaded.instance, method, { pipeline: loaded.handle }, batch);
}

/** Returns some rows as text. The expected columns settle how a header is spelt. */
export async function sheet(batch: Batch, rows: number[], expected: string[]): Promise<Sheet> {
  return runOnce(await instance(), "sheet", { rows, expected }, batch);
}

/** Returns validation's report, with what only a transform would find. */
export function check(pipeline: Pipeline, batch: Batch): Report {
  const { valid: _, ...report } = pipeline.validate(batch);
  const { fitted, outputs } = pipeline.describe();
  const rehearsed = fitted && outputs.length > 0 ? view<Report | undefined>(pipeline, "rehearse", batch) : undefined;
  if (!rehearsed) return report;
  const further = rehearsed.violations.filter(
    (v) => !report.violations.some((known) => known.column === v.column && known.rule === v.rule),
  );
  const invalidRows = Math.max(report.invalidRows, rehearsed.invalidRows);
  return { rows: report.rows, ok: report.ok && rehearsed.ok, invalidRows, violations: [...further, ...report.violations] };
}

const PROGRESS_INTERVAL_MS = 80;

/** Names the work that follows, and reports its rows as the core takes them. */
export function startStage(name: string, progress: Progress | undefined): void {
  let last = -Infinity;
  Job.onRows = (rows) => {
    if (!progress || performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    progress(name, rows);
  };
}
