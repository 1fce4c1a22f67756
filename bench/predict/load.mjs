// node load.mjs PIPELINE: prints the time and the memory that a large model takes to give its first prediction.
import { readFileSync } from "node:fs";
import { load } from "../../js/dist/index.js";

// The module is compiled first, so that the figures are the model's.
await load({ skewless: 1, inputs: { x: { type: "float32" } }, outputs: ["x"] });
const file = readFileSync(process.argv[2]);
const before = process.memoryUsage.rss();
const start = performance.now();
const pipeline = await load(file);
pipeline.transform([{ x0: 0 }]);
const ms = Math.round(performance.now() - start);
const megabytes = Math.round((process.memoryUsage.rss() - before) / 1e6);
console.log(JSON.stringify({ peer: "skewless-js", workload: "load-million-nodes", file_bytes: file.length, ms, megabytes }));
