// node startup.mjs DATA SHAPES: in fresh processes, the time from the import to the first result, and that of loading a large vocabulary.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [script, data, shapes, workload] = process.argv.slice(1);

const ENTRIES = { index: "skewless.wasm", serve: "skewless-serve.wasm" };

if (workload in ENTRIES) {
  const spec = JSON.parse(readFileSync(`${data}/census.pipeline.json`));
  const row = Object.fromEntries(Object.entries(spec.inputs).map(([name, { type }]) => [name, type === "string" ? "a" : 1]));
  const start = performance.now();
  const { load } = await import(`../../js/dist/${workload}.js`);
  (await load(spec)).transform([row]);
  console.log(JSON.stringify([performance.now() - start, process.memoryUsage.rss() / 1e6]));
} else if (workload) {
  const text = readFileSync(`${shapes}/${workload}.pipeline.json`);
  const { load } = await import("../../js/dist/index.js");
  const start = performance.now();
  const pipeline = await load(text);
  pipeline.transform([{ t: "token7" }]);
  console.log(JSON.stringify([performance.now() - start, pipeline.loaded().instance.bytes.length / 1e6]));
} else {
  const best = (name) => {
    const runs = Array.from({ length: 5 }, () => JSON.parse(execFileSync(process.execPath, [script, data, shapes, name])));
    return [0, 1].map((k) => Math.round(Math.min(...runs.map((run) => run[k]))));
  };
  for (const [entry, module] of Object.entries(ENTRIES)) {
    const files = [`${entry}.js`, module].map((name) => readFileSync(new URL(`../../js/dist/${name}`, import.meta.url)));
    const gzip = files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0);
    const [cold, rss] = best(entry);
    console.log(
      JSON.stringify({ peer: entry === "serve" ? "skewless-js-serve" : "skewless-js", gzip_bytes: gzip, cold_ms: cold, rss_mb: rss }),
    );
  }
  const [load, memory] = best("million-tokens");
  console.log(JSON.stringify({ peer: "skewless-js", workload: "million-tokens", load_ms: load, module_mb: memory }));
}
