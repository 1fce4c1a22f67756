import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const HOST = inRepository("examples/minimal-host/host.mjs");

const pipeline = {
  skewless: 1,
  inputs: { age: { type: "float32", min: 0 }, tags: { type: "string", list: true } },
  features: { z: { op: "standardize", input: "age", mean: 40, std: 10 } },
  outputs: ["z", "tags"],
};

function run(t, rows) {
  const dir = mkdtempSync(join(tmpdir(), "skewless-"));
  t.after(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "pipeline.json"), JSON.stringify(pipeline));
  writeFileSync(join(dir, "rows.json"), JSON.stringify(rows));
  const args = [HOST, inRepository("wasm/skewless.wasm"), "pipeline.json", "rows.json"];
  return spawnSync(process.execPath, args, { cwd: dir, encoding: "utf8", maxBuffer: 1 << 26 });
}

test("a host written from docs/abi.md transforms rows that take many feeds", (t) => {
  const rows = Array.from({ length: 30_000 }, (_, i) => ({ age: 5 * (i % 20), tags: i % 2 ? [] : ["é", `t${i}`] }));
  const { stdout, stderr } = run(t, rows);
  assert.equal(stderr, "");
  const { z, tags } = JSON.parse(stdout);
  assert.deepEqual(
    z.values,
    rows.map(({ age }) => (age - 40) / 10),
  );
  assert.deepEqual(
    tags.values,
    rows.flatMap((row) => row.tags),
  );
  assert.deepEqual(tags.splits.slice(0, 4), [0, 2, 2, 4]);
});

test("it shows the module's message for an invalid row", (t) => {
  assert.match(run(t, [{ age: -1 }]).stderr, /"age" is -1, expected at least 0/);
});

test("it is short, and imports nothing of skewless", () => {
  const source = readFileSync(HOST, "utf8");
  assert.ok(source.split("\n").length < 150);
  assert.deepEqual(source.match(/(?<=from ")[^"]+/g), ["node:fs"]);
});
