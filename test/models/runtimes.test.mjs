// Each model of the corpus gives its library's answers, and the same bits natively, in wazero, in Node and in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { launchChromium } from "../../js/test/chromium.js";
import { openSite, ROOT } from "../site.js";

const corpus = process.env.MODEL_CORPUS ?? "testdata/models";
const cases = JSON.parse(execFileSync("go", ["run", "./test/models", corpus], { cwd: ROOT, maxBuffer: 1 << 30 }));

/** Returns the bytes of each output of each case, as base64. It also runs in the page, so it stands alone. */
async function bitsOf({ library, jobs }) {
  const { load } = await import(library);
  const base64 = ({ data }) => {
    const isText = Array.isArray(data);
    const bytes = isText ? new TextEncoder().encode(`${data.join("\n")}\n`) : new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  };
  const results = [];
  for (const { pipeline: text, rows, outputs } of jobs) {
    const pipeline = await load(text);
    pipeline.verify();
    const features = pipeline.transform({ jsonl: rows }, { outputs, allowInfinite: true });
    results.push(outputs.map((name) => base64(features[name])));
    pipeline.dispose();
  }
  return results;
}

const jobs = cases.map(({ pipeline, rows, outputs }) => ({ pipeline, rows, outputs }));
const inNode = await bitsOf({ library: "skewless", jobs });
const browser = await launchChromium();
const page = await openSite(browser, ROOT, "");
const inChromium = await page.evaluate(bitsOf, { library: "/node_modules/skewless/js/dist/index.js", jobs }).finally(() => browser.close());

for (const [index, { name, bits }] of cases.entries()) {
  test(name, () => {
    const all = { ...bits, Node: inNode[index], Chromium: inChromium[index] };
    assert.equal(Object.keys(all).length, 6);
    for (const [runtime, got] of Object.entries(all)) assert.deepEqual(got, bits["native as a batch"], runtime);
  });
}
