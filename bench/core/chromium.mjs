// node chromium.mjs DATA: the cases that Node runs, and the hand-written loops, in Chromium.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "../../js/test/chromium.js";
import { CASES, nameOf } from "./cases.mjs";

const entry = `
  import * as arrow from "apache-arrow";
  import { load } from "../../js/dist/index.js";
  import { peers } from "../peers/js/peers.mjs";
  import { time } from "../timing.mjs";
  import { measure, parseRows } from "./cases.mjs";
  import { measureFloor } from "./floors.mjs";
  const read = async (name) => (await fetch(name)).arrayBuffer();
  globalThis.ours = (one) => Array.fromAsync(measure(one, { load: (spec) => load(spec, { wasm: "skewless.wasm" }), arrow, read, seconds: 0.5 }));
  globalThis.floor = (one) => Array.fromAsync(measureFloor(one, { read, seconds: 0.5 }));
  globalThis.theirs = async ([peer, workload]) => {
    const [params, spec, csv] = await Promise.all(["params.json", workload + ".pipeline.json", workload + ".csv"].map(async (name) => (await fetch(name)).text()));
    const rows = parseRows(csv, JSON.parse(spec));
    const { run } = peers[peer + " " + workload](JSON.parse(params));
    return [1, 128, rows.length].map((n) => {
      const inputs = Array.from({ length: Math.max(1, 4096 / n) }, (_, i) => rows.slice(i * n, i * n + n));
      return { workload, rows: n, ns_per_row: Number((time(run, inputs, 0.5) / n).toFixed(1)) };
    });
  };`;
const { outputFiles } = await build({
  stdin: { contents: entry, resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
  bundle: true,
  format: "esm",
  write: false,
  external: ["onnxruntime-web", "@tensorflow/*", "ajv", "zod", "udsv", "papaparse"],
  alias: { "node:fs": "data:text/javascript,export const readFileSync = undefined" },
});

const browser = await launchChromium();
async function inNewPage(peer, name, argument) {
  const page = await browser.newPage();
  await page.route("**/*", (route) => {
    const file = new URL(route.request().url()).pathname.slice(1);
    if (file === "") return route.fulfill({ contentType: "text/html", body: '<script type="module" src="entry.js"></script>' });
    if (file === "entry.js") return route.fulfill({ contentType: "text/javascript", body: outputFiles[0].text });
    return route.fulfill({
      body: readFileSync(file === "skewless.wasm" ? new URL("../../js/dist/skewless.wasm", import.meta.url) : `${process.argv[2]}/${file}`),
    });
  });
  await page.goto("http://localhost/");
  for (const figure of await page.evaluate(([name, argument]) => globalThis[name](argument), [name, argument]))
    console.log(JSON.stringify({ peer, ...figure }));
  await page.close();
}
try {
  for (const one of CASES.filter(({ into, form }) => (into ? form === "rows" : form !== "jsonl" && form !== "dictionary")))
    await inNewPage(nameOf(one, "chromium"), "ours", one);
  await inNewPage("floor-results-chromium", "floor", { floor: "floor-results", workload: "census" });
  await inNewPage("js-hand-chromium", "theirs", ["js-hand", "census"]);
  await inNewPage("js-hand-limbs-chromium", "theirs", ["js-hand-limbs", "clicks"]);
} finally {
  await browser.close();
}
