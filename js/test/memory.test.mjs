import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as arrow from "apache-arrow";
import { load } from "../dist/index.js";

const wasm = await WebAssembly.compile(readFileSync(new URL("../dist/skewless.wasm", import.meta.url)));
const MIB = 1 << 20;
const hashing = (input, features = {}) => ({
  skewless: 1,
  inputs: { text: { type: "string", ...input } },
  features: { ...features, id: { op: "hash", input: Object.keys(features).at(-1) ?? "text", buckets: 1000 } },
  outputs: ["id"],
});

/** Returns the memory that an instance of its own has after a batch, in MiB, and the result. */
async function afterBatch(spec, batch) {
  const pipeline = await load(spec, { wasm: structuredClone(wasm) });
  const { instance } = pipeline.loaded();
  const { id } = pipeline.transform(batch);
  return [instance.bytes.length / MIB, id];
}

test("idle pipelines keep no swollen instance alive", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const pipelines = [];
  const memories = [];
  for (let i = 0; i < 3; i++) {
    pipelines.push(await load(hashing({}), { wasm }));
    memories.push(
      ((pipeline) => {
        const { instance } = pipeline.loaded();
        pipeline.transform([{ text: "x".repeat(80 * MIB) }]);
        return new WeakRef(instance.bytes.buffer);
      })(pipelines[i]),
    );
  }
  await setImmediate();
  collect();
  assert.deepEqual(
    memories.map((memory) => memory.deref()?.byteLength),
    [undefined, undefined, undefined],
  );
  for (const pipeline of pipelines) assert.equal(pipeline.transform([{ text: "a" }]).id.data.length, 1);
});

test("long documents go through in small chunks, in every form", async () => {
  const documents = Array.from({ length: 238 }, (_, i) => `wörd${i} `.repeat(5000));
  const spec = hashing({}, { words: { op: "split", input: "text" } });
  const words = documents.map((text) => text.trim().split(" "));
  const table = (values, type) => new arrow.Table({ text: arrow.vectorFromArray(values, type) });
  const [, want] = await afterBatch(spec, { jsonl: documents.map((text) => JSON.stringify({ text })).join("\n") });
  for (const [pipeline, batch] of [
    [spec, documents.map((text) => ({ text }))],
    [spec, { text: documents }],
    [spec, table(documents, new arrow.Utf8())],
    [hashing({ list: true }), words.map((text) => ({ text }))],
    [hashing({ list: true }), { text: words }],
  ]) {
    const [mebibytes, id] = await afterBatch(pipeline, batch);
    assert.ok(mebibytes < 24, `${mebibytes} MiB`);
    assert.deepEqual(id, want);
  }
});

test("character n-grams of long documents, and one list of 10 MB, take under 64 MiB", async () => {
  const documents = Array.from({ length: 238 }, (_, i) => ({ text: `word${i % 10} `.repeat(7000) }));
  const list = { text: Array.from({ length: 800_000 }, (_, i) => `word${100_000 + i}`) };
  for (const [spec, batch] of [
    [hashing({}, { grams: { op: "char_ngrams", input: "text", sizes: [3] } }), documents],
    [hashing({ list: true }), [list]],
    [hashing({ list: true }), { jsonl: JSON.stringify(list) }],
  ]) {
    const [mebibytes] = await afterBatch(spec, batch);
    assert.ok(mebibytes < 64, `${mebibytes} MiB`);
  }
});

test("the longest chain of features fits the module's stack, and a longer one is refused", async () => {
  const chain = (length) => {
    const step = (i) => [`f${i}`, { op: "expr", expr: `${"(".repeat(60)}f${i + 1} + 1${")".repeat(60)}` }];
    const features = Object.fromEntries(Array.from({ length }, (_, i) => step(i)));
    return { skewless: 1, inputs: { [`f${length}`]: { type: "float64" } }, features, outputs: ["f0"] };
  };
  const pipeline = await load(chain(500));
  assert.equal(pipeline.transform([{ f500: 1 }]).f0.data[0], 501);
  assert.equal(pipeline.describe().outputs.length, 1);
  assert.equal(pipeline.validate([{ f500: null }]).violations[0].rule, "missing");
  await assert.rejects(load(chain(501)), { code: "limit" });
});

/** Returns the module with a most for its memory, which it is built without. */
function withLittleMemory(pages) {
  const bytes = readFileSync(new URL("../dist/skewless.wasm", import.meta.url));
  // The section of memories has three bytes: their number, the flag that there is no most, and the least.
  const at = bytes.indexOf(Buffer.of(5, 3, 1, 0));
  const section = Buffer.of(5, 5, 1, 1, bytes[at + 4], 0x80 | (pages & 0x7f), pages >> 7);
  return Buffer.concat([bytes.subarray(0, at), section, bytes.subarray(at + 5)]);
}

test("running out of memory is a limit, and the pipeline works afterwards", async () => {
  const pipeline = await load(hashing(), { wasm: withLittleMemory((16 * MIB) >> 16) });
  const before = pipeline.transform([{ text: "a" }]).id.data;
  assert.throws(() => pipeline.transform([{ text: "a".repeat(15 * MIB) }]), { code: "limit", message: /ran out of memory/ });
  assert.deepEqual(pipeline.transform([{ text: "a" }]).id.data, before);
});
