import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fit, load, SkewlessError } from "../dist/index.js";

const directory = new URL("../../testdata/cases/", import.meta.url);

function checkReport(report, c) {
  assert.deepEqual([...report.valid], c.valid);
  assert.equal(report.ok, c.valid.every(Boolean));
  assert.equal(report.violations.length, c.violations.length);
  for (const [i, want] of c.violations.entries()) {
    const got = { ...report.violations[i], ...report.violations[i].examples[0] };
    for (const key in want) assert.deepEqual(got[key], want[key], `${key} of violation ${i}`);
  }
}

function checkFeature(got, want, tolerance = 0) {
  const values = got.data ?? got.values;
  assert.equal(values.length, want.values.length);
  for (const [i, value] of want.values.entries()) {
    if (typeof value === "number") assert.ok(Math.abs(Number(values[i]) - value) <= tolerance, `value ${i} of ${values}`);
    else if (value === null && got.missing) assert.equal(got.missing[i], 1);
    else assert.equal(String(values[i]), String(value));
  }
  if (want.type) assert.ok(values instanceof { int32: Int32Array, int64: BigInt64Array }[want.type]);
  if (want.width) assert.equal(got.shape[1], want.width);
  if (want.splits) assert.deepEqual([...got.rowSplits], want.splits);
  if (want.indices) assert.deepEqual(Array.from(got.indices, Number), want.indices);
}

async function run(c, batch) {
  const pipeline = await load(c.train ? (await fit(c.pipeline, c.train)).text : c.pipeline);
  if (c.violations) return checkReport(pipeline.validate(batch, c.options), c);
  const { kept, ...features } = pipeline.transform(batch, c.options);
  assert.deepEqual(kept && [...kept], c.kept);
  assert.deepEqual(Object.keys(features).sort(), Object.keys(c.want).sort());
  for (const [name, want] of Object.entries(c.want)) checkFeature(features[name], want, c.tolerance);
}

function batchesOf(c) {
  if (c.csv) return [{ csv: c.csv }];
  if (c.json) return [{ jsonl: c.json }];
  return [c.rows, { jsonl: JSON.stringify(c.rows ?? []) }];
}

for (const file of readdirSync(directory).filter((name) => name.endsWith(".json"))) {
  for (const c of JSON.parse(readFileSync(new URL(file, directory)))) {
    test(c.name, async () => {
      for (const batch of batchesOf(c)) {
        if (!c.error) await run(c, batch);
        else
          await assert.rejects(
            run(c, batch),
            (error) => error instanceof SkewlessError && error.code === c.code && error.message.includes(c.error),
          );
      }
    });
  }
}
