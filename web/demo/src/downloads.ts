import { count } from "./format.js";
import { analysis, analyzeAll, isOld, isProvisional } from "./results.js";
import { notice } from "./state.js";
import { data } from "./work.js";
import { ask } from "./workers.js";

function save(name: string, contents: Blob): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(contents), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Returns the pipeline as drafted from, and fitted on, every row. One that knows only the sample is never handed out. */
async function finalPipeline(): Promise<string | undefined> {
  const shown = analysis.value;
  const isFinal = shown && !isOld.value && !isProvisional.value && (shown.complete || !shown.learned);
  const final = isFinal ? shown : await analyzeAll();
  return final?.modelProblem ? undefined : final?.fitted;
}

export async function downloadPipeline(): Promise<void> {
  const fitted = await finalPipeline();
  if (fitted !== undefined) save("pipeline.json", new Blob([fitted], { type: "application/json" }));
}

export async function downloadFeatures(): Promise<void> {
  const fitted = await finalPipeline();
  if (fitted === undefined || !data.value) return;
  const outcome = await ask(undefined, "features", "all", data.value, fitted);
  if (outcome?.problem) notice.value = { message: `The features could not be written: ${outcome.problem.message}` };
  if (!outcome?.value) return;
  const { csv, skipped } = outcome.value;
  save("features.csv", csv);
  if (skipped > 0) notice.value = { message: `features.csv leaves out ${count(skipped, "invalid row")}, which the Data tab lists.` };
}
