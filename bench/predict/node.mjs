// node node.mjs DIR: checks and times the three models on row objects, beside onnxruntime-web, which DIR has installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { load } from "../../js/dist/index.js";
import { report, time, timeAsync } from "../timing.mjs";

const SECONDS = 0.5;
const path = (name) => resolve(process.argv[2], name);
const ort = createRequire(path("package.json"))("onnxruntime-web");
ort.env.wasm.numThreads = 1;

const [names, ...lines] = readFileSync(path("rows.csv"), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => line.split(","));
const isNumber = lines[0].map((cell) => cell.endsWith(".0"));
const objects = lines.map((cells) => Object.fromEntries(names.map((name, i) => [name, isNumber[i] ? Number(cells[i]) : cells[i]])));
// A request's rows come from JSON.parse.
const rows = JSON.parse(JSON.stringify(objects));

const batches = (size) => Array.from({ length: Math.min(256, Math.ceil(4096 / size)) }, (_, i) => rows.slice(i * size, (i + 1) * size));

function tensors(batch) {
  const tensor = (name, i) => {
    const values = batch.map((row) => row[name]);
    return [name, new ort.Tensor(isNumber[i] ? "float32" : "string", values, [batch.length, 1])];
  };
  return Object.fromEntries(names.map(tensor));
}

for (const model of ["xgboost", "lightgbm", "forest"]) {
  const pipeline = await load(readFileSync(path(`${model}.json`)));
  const expected = new Float64Array(new Uint8Array(readFileSync(path(`${model}.f64`))).buffer);
  const { data } = pipeline.transform(rows).probabilities;
  if (!expected.every((x, row) => Math.abs(data[2 * row + 1] - x) <= 1e-6)) throw new Error(`the probabilities of ${model} are wrong`);

  const session = await ort.InferenceSession.create(readFileSync(path(`${model}.onnx`)), { executionProviders: ["wasm"] });
  for (const size of [1, 128, rows.length]) {
    const inputs = batches(size);
    const transform = (batch) => pipeline.transform(batch);
    report("skewless-js", `predict-${model}`, size, time(transform, inputs, SECONDS));
    // Its tensors are made outside the timing, as for every peer.
    const feeds = inputs.map(tensors);
    let turn = 0;
    const run = () => session.run(feeds[turn++ % feeds.length]);
    report("onnxruntime-web", `predict-${model}`, size, await timeAsync(run, SECONDS));
  }
}
