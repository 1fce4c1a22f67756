import type { Batch } from "../../../../js/src/index.js";
import { decoder, encoder } from "../../../../js/src/instance.js";
import { fitIn } from "../../../../js/src/training.js";
import { withZones } from "../../../../js/src/zones.js";
import type { Analysis } from "../model.js";
import { dependentsOf, modelNodesOf, outlineOf, parsed, type Spec, withoutNodes } from "../pipeline-text.js";
import { instance, pipelineOf, problemOf, startStage, view } from "./core.js";

/** Fits what a pipeline has yet to learn, leaving out invalid rows. One that has nothing to learn keeps its text. */
export async function learn(text: string, batch: Batch | undefined): Promise<Pick<Analysis, "fitted" | "learned" | "notes">> {
  const on = await instance();
  const spec = withZones(on, encoder.encode(text));
  const unchanged = { fitted: decoder.decode(spec), learned: false, notes: [] };
  if (batch === undefined || (await pipelineOf(unchanged.fitted)).describe().fitted) return unchanged;
  startStage("Fitting");
  const { text: fitted, notes } = await fitIn(on, spec, batch, { skipInvalid: true });
  return { fitted, learned: true, notes };
}

/** Fits the pipeline, then checks the rows and surveys every node. */
async function analyzeWhole(text: string, batch: Batch | undefined): Promise<Analysis> {
  const { fitted, learned, notes } = await learn(text, batch);
  const pipeline = await pipelineOf(fitted);
  const description = pipeline.describe();
  const plan = pipeline.explain(description.outputs.length > 0 ? {} : { outputs: [] });
  const analysis = { fitted, learned, notes, description, plan, firstValid: -1, figures: [] };
  if (batch === undefined) return analysis;

  startStage("Checking");
  const { valid, ...report } = pipeline.validate(batch);
  startStage("Drawing");
  const { nodes, score } = view<{ nodes: Analysis["figures"]; score?: Analysis["score"] }>(pipeline, "survey", batch);
  return { ...analysis, report, firstValid: valid.indexOf(1), figures: nodes, score };
}

/** A model is tied to the slots that it was trained on. Where an edit has changed those, the features are still shown, without it. */
export async function analyze(text: string, batch: Batch | undefined): Promise<Analysis> {
  try {
    return await analyzeWhole(text, batch);
  } catch (error) {
    const modelProblem = problemOf(error);
    const modelNodes = modelNodesOf(outlineOf(parsed(text)));
    if (!modelNodes.some((name) => `${modelProblem.path}.`.startsWith(`features.${name}.`))) throw error;
    return { ...(await analyzeWhole(withoutNodes(text, modelNodes), batch)), modelProblem };
  }
}

/** Analyzes only some inputs and the features that are made from them alone. It takes no longer for a wide pipeline than for a narrow one. */
export function glance(text: string, batch: Batch, names: string[]): Promise<Analysis> {
  // A float would round a long integer. The core reads one from text just as well.
  const spec: Spec & Record<string, unknown> = JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])(-?\d{16,})(?![\d.e])/gi, (token, long) => (long ? `"${long}"` : token)),
  );
  const outline = outlineOf(spec);
  const others = Object.entries(spec.inputs ?? {}).flatMap(([name, { training }]) => (training || names.includes(name) ? [] : [name]));
  const joins = outline.filter(({ op }) => op === "concat").map(({ name }) => name);
  const dropped = new Set([...others, ...joins, ...dependentsOf([...others, ...joins], outline)]);
  const kept = (section: object = {}) => Object.fromEntries(Object.entries(section).filter(([name]) => !dropped.has(name)));
  const { skewless, tables, zones } = spec;
  return analyzeWhole(JSON.stringify({ skewless, tables, zones, inputs: kept(spec.inputs), features: kept(spec.features) }), batch);
}
