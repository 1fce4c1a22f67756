// All that is computed from the work: on the sample at once, and then on every row.
import { computed, effect } from "@preact/signals";
import type { Analysis, DataFile, Problem, Scope } from "./model.js";
import { Result } from "./result.js";
import { inputsInSight, view } from "./state.js";
import { amend, data, text, work } from "./work.js";
import { ask } from "./workers.js";

/** How long typing must pause before the whole file is gone through again. */
const PAUSE_MS = 500;
/** How long a glance at a wide pipeline has before the analysis starts. */
const GLANCE_MS = 100;
let glanceComesFirst = false;

export const sample = new Result({
  from: () => data.value && [data.value],
  compute: (stop, [file]) => ask(stop, "sample", "sample", file),
});

/** The file has rows past its sample. */
export const isLarge = computed(() => sample.value?.whole === false);
/** The scope that covers every row. A small file's sample does, and is quicker to reach. */
export const everyRow = computed((): Scope => (isLarge.value ? "all" : "sample"));

const sampleInference = new Result({
  from: () => (data.value && work.value.draft ? [data.value, work.value.choices] : undefined),
  compute: (stop, [file, choices]) => ask(stop, "infer", "sample", file, choices),
});

/** It also has the figures of a large file's columns. */
export const wholeInference = new Result({
  from: () => (data.value && isLarge.value ? [data.value, work.value.choices] : undefined),
  compute: (stop, [file, choices]) => ask(stop, "infer", "all", file, choices),
});

/** The figures of the columns: of every row, once those are known. */
export const profile = computed(() => {
  const last = wholeInference.last.value;
  return (last?.key[0] === data.value ? last?.outcome.value : undefined) ?? sample.value;
});

/** The best draft so far, and the rows that it is of. A question that the sample raises waits, since later rows may settle it. */
export const inference = computed(() => {
  if (!sample.value) return undefined;
  const complete = (isLarge.value ? wholeInference : sampleInference).outcome.value;
  if (complete) return { scope: "all" as Scope, ...(complete.problem ? complete : complete.value.draft) };
  const draft = sampleInference.value?.draft;
  return draft?.value && { scope: "sample" as Scope, ...draft };
});

// Until the user writes in it, the text follows inference.
effect(() => {
  const { draft, written } = work.value;
  const found = inference.value;
  if (written || !found || (draft !== "wanted" && !(draft === "sample" && found.scope === "all"))) return;
  if (found.value) amend({ text: found.value.text, draft: found.scope });
  else if (draft !== "wanted" || work.value.text !== "") amend({ text: "", draft: "wanted" });
});

/** The text will yet be replaced by a draft, or by a better one. */
export const isProvisional = computed(() => {
  const { draft, written, data: file } = work.value;
  return file !== undefined && !written && (draft === "wanted" || draft === "sample");
});

const analyzed = (): [string, DataFile | undefined] | undefined => {
  const { draft, written } = work.value;
  return draft === "wanted" || (text.value === "" && !written) ? undefined : [text.value, data.value];
};

const sampleAnalysis = new Result({
  from: analyzed,
  // On a machine with few cores, it would hold up the glance.
  delayMs: () => (glanceComesFirst ? GLANCE_MS : 0),
  compute: (stop, [of, file]) => ask(stop, "analyze", "sample", file, of),
});

const wholeAnalysis = new Result({
  from: () => (isLarge.value ? analyzed() : undefined),
  when: () => !isProvisional.value && sampleAnalysis.outcome.value !== undefined && sampleAnalysis.outcome.value.problem?.code !== "spec",
  delayMs: () => PAUSE_MS,
  compute: (stop, [of, file]) => ask(stop, "analyze", "all", file, of),
});

const outcome = computed(() => wholeAnalysis.outcome.value ?? sampleAnalysis.outcome.value);

/** Why the present version has no analysis, or none of its model. */
export const problem = computed((): Problem | undefined => outcome.value?.problem ?? outcome.value?.value?.modelProblem);

export interface Shown extends Analysis {
  /** It is of every row. */
  complete: boolean;
  /** The data and the text that it is of. */
  file: DataFile | undefined;
  text: string | undefined;
}

let lastShown: { source: Analysis; shown: Shown } | undefined;

/** The latest analysis of the open data. While the text has an error, or is being analyzed, it is that of an earlier version. */
export const analysis = computed((): Shown | undefined => {
  const late = sampleAnalysis.last.value;
  const overtaken = outcome.value === undefined && late?.key[1] === data.value ? late?.outcome.value : undefined;
  const source = outcome.value?.value ?? (overtaken && !lastShown?.shown.complete ? overtaken : undefined);
  if (source && source !== lastShown?.source) {
    const complete = !data.value || source === wholeAnalysis.value || sample.value?.whole === true;
    lastShown = { source, shown: { ...source, complete, file: data.value, text: source === overtaken ? late?.key[0] : text.value } };
  }
  return lastShown?.shown.file === data.value && text.value !== "" ? lastShown?.shown : undefined;
});

/** The analysis that is shown is not of the present version. */
export const isOld = computed(() => analysis.value !== undefined && outcome.value?.value === undefined);

/** Past this many features, an analysis takes longer than an edit may. */
const MANY_FEATURES = 150;

const isWide = computed(() => (analysis.value?.description.features.length ?? 0) > MANY_FEATURES);

effect(() => {
  glanceComesFirst = isWide.value && view.value === "Features";
});

const glancing = new Result({
  from: () => (data.value && isWide.value && view.value === "Features" && analyzed() ? [data.value, text.value] : undefined),
  compute: (stop, [file, of]) => ask(stop, "glance", "sample", file, of, [...inputsInSight]),
});

/** Until a wide pipeline has been analyzed, this has the cards that are in sight, from the latest version that has been glanced at. */
export const glance = computed(() => {
  const last = glancing.last.value;
  const isAhead = isOld.value && !problem.value && last?.key[0] === data.value && last?.key[1] !== analysis.value?.text;
  return isAhead ? last?.outcome.value : undefined;
});

/** Goes through every row, for the draft if the text follows one, and then for the analysis. */
export async function analyzeAll(): Promise<Analysis | undefined> {
  await sample.request();
  const inferred = await (isLarge.value ? wholeInference : sampleInference).request();
  if (isProvisional.value || (isLarge.value && !inferred)) return undefined;
  return (await (isLarge.value ? wholeAnalysis : sampleAnalysis).request())?.value;
}

export const drift = new Result({
  from: () => (data.value && work.value.second ? [data.value, work.value.second] : undefined),
  compute: (stop, [baseline, current]) => ask(stop, "drift", "all", baseline, current),
});

/** It takes a pass over every row for each pipeline, so it is computed only while it is in sight. */
export const difference = new Result({
  from: () =>
    work.value.other && (sample.value || !data.value) && analyzed() ? [data.value, work.value.other.text, text.value] : undefined,
  when: () => view.value === "Compare",
  compute: (stop, [file, before, after]) => ask(stop, "diff", everyRow.peek(), file, before, after),
});
