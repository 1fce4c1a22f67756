// The jobs that the page gives its workers. Each is told whether it is on a file's sample or on all of it.
import { expose } from "comlink";
import { type Batch, diff, type InferOptions, Statistics } from "../../../../js/src/index.js";
import { runOnce } from "../../../../js/src/job.js";
import type { DataFile, Inference, Mark, Outcome, Profile, Progress, Sample, Scope, Sheet, Trace, TracedNode } from "../model.js";
import { analyze, glance, learn } from "./analyze.js";
import { instance, listener, pipelineOf, problemOf, startStage, view } from "./core.js";
import { batchIn, batchOf, rowsOf } from "./data.js";
import { featuresAsCSV } from "./export.js";
import { batchOfRow } from "./row.js";

async function gather(batch: Batch, stage: string, expected?: string[]): Promise<Statistics> {
  startStage(stage);
  return (await Statistics.create({ expected })).add(batch);
}

function profileOf(statistics: Statistics): Profile {
  const { rows, malformedRows, columns } = statistics.summary();
  return { rows: rows + malformedRows, columns };
}

async function attempt<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { problem: problemOf(error) };
  }
}

const jobs = {
  async sample(scope: Scope, file: DataFile): Promise<Sample> {
    const { data, share } = await rowsOf(file, scope);
    const profile = profileOf(await gather(batchOf(data), "Reading"));
    if (profile.rows === 0) throw new Error("the file has no rows");
    return { ...profile, format: data.format, whole: share === 1, expectedRows: Math.round(profile.rows / share) };
  },

  async infer(scope: Scope, file: DataFile, choices: InferOptions): Promise<Inference> {
    const statistics = await gather(await batchIn(file, scope), "Reading");
    return { ...profileOf(statistics), draft: await attempt(() => statistics.infer(choices)) };
  },

  analyze: async (scope: Scope, file: DataFile | undefined, text: string) => analyze(text, file && (await batchIn(file, scope))),

  glance: async (scope: Scope, file: DataFile, text: string, inputs: string[]) => glance(text, await batchIn(file, scope), inputs),

  /** Returns some rows as text. The expected columns settle how a header is spelt. */
  async sheet(scope: Scope, file: DataFile, first: number, count: number, expected: string[]): Promise<Sheet> {
    const batch = await batchIn(file, scope);
    startStage("Finding rows");
    return runOnce(await instance(), "sheet", { first, count, expected }, batch) as Sheet;
  },

  /** Returns every rule that some rows break. */
  async marks(scope: Scope, file: DataFile, fitted: string, first: number, count: number): Promise<Mark[]> {
    const batch = await batchIn(file, scope);
    startStage("Finding cells");
    return view(await pipelineOf(fitted), "marks", batch, { first, count });
  },

  async trace(_: Scope, fitted: string, sheet: Sheet | undefined, edits: [string, string][]): Promise<Trace> {
    const pipeline = await pipelineOf(fitted);
    const batch = batchOfRow(pipeline.describe().inputs, sheet, edits);
    return { nodes: view<{ nodes: TracedNode[] }>(pipeline, "trace", batch).nodes, report: pipeline.validate(batch) };
  },

  /** Compares every column, whatever the pipeline reads, as "skewless stats --against" does. */
  async drift(scope: Scope, baseline: DataFile, current: DataFile) {
    const before = await gather(await batchIn(baseline, scope), `Reading ${baseline.name}`);
    const columns = before.summary().columns.map(({ name }) => name);
    return (await gather(await batchIn(current, scope), `Reading ${current.name}`, columns)).drift({ baseline: before });
  },

  /** A pipeline that has yet to learn is first fitted on the data. */
  async diff(scope: Scope, file: DataFile | undefined, before: string, after: string) {
    const batch = file && (await batchIn(file, scope));
    const fitted = [(await learn(before, batch)).fitted, (await learn(after, batch)).fitted] as const;
    startStage("Comparing");
    return diff(...fitted, batch);
  },

  async features(scope: Scope, file: DataFile, fitted: string) {
    const batch = await batchIn(file, scope);
    startStage("Writing features");
    return featuresAsCSV(await pipelineOf(fitted), batch);
  },
};

export type Jobs = typeof jobs;

expose((name: keyof Jobs, scope: Scope, args: unknown[], progress?: Progress): Promise<Outcome<unknown>> => {
  listener.progress = progress;
  return attempt(() => (jobs[name] as (...args: unknown[]) => Promise<unknown>)(scope, ...args));
});
