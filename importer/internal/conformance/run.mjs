// Runs the cases that run.go writes to standard input, and prints their results in its form.
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { load } from "../../../js/dist/index.js";

function byRow(feature) {
  const values = Array.from(feature.data ?? feature.values, (v) => (Object.is(v, -0) ? "-0" : String(v)));
  const splits = feature.rowSplits ?? Array.from({ length: feature.shape[0] + 1 }, (_, row) => row * feature.shape[1]);
  return Array.from(splits.slice(1), (end, row) => values.slice(splits[row], end));
}

async function run({ pipeline: spec, rows, examples }) {
  const pipeline = await load(spec);
  try {
    const format = rows.endsWith(".csv") ? "csv" : "jsonl";
    const batch = examples ? { examples: examples.map((e) => Buffer.from(e, "base64")) } : { [format]: readFileSync(rows) };
    const features = pipeline.transform(batch);
    const outputs = pipeline.describe().outputs.filter(({ name }) => name in features);
    return {
      invalidRow: -1,
      outputs: Object.fromEntries(outputs.map(({ name, type }) => [name, { type, rows: byRow(features[name]) }])),
    };
  } finally {
    pipeline.dispose();
  }
}

function failure(error) {
  const violations = error.report?.violations;
  if (!violations) return { error: error.message, invalidRow: -1 };
  return { error: error.message, invalidRow: Math.min(...violations.flatMap((v) => v.examples.map((e) => e.row))) };
}

const results = [];
for (const job of await json(process.stdin)) results.push(await run(job).catch(failure));
console.log(JSON.stringify(results));
