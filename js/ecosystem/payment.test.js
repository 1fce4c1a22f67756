// examples/payment, built afresh and held to the same job in pandas and XGBoost.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { exec, projectWithTarball, root } from "./project.js";
import { startWorker } from "./workerd.js";

const example = join(root, "examples/payment");
const project = await projectWithTarball();
const env = { ...process.env, PYTHON: process.env.SKEWLESS_PYTHON, PATH: join(root, "bin") + delimiter + process.env.PATH };
const log = execFileSync(join(example, "build.sh"), { cwd: project, env, encoding: "utf8", stdio: "pipe" });
cpSync(join(example, "worker.js"), join(project, "worker.js"));
const { url, child } = await startWorker(join(project, "worker.js"), join(project, "out"));
after(() => {
  child.kill();
  rmSync(project, { recursive: true });
});

const request = readFileSync(join(project, "request.json"));
const expected = JSON.parse(readFileSync(join(project, "expected.json"), "utf8"));
const linesOf = (text) => text.trim().split("\n").map(JSON.parse);

function inGo(...pipelines) {
  const paths = pipelines.map((name) => join(project, name));
  return spawnSync("go", ["run", "./examples/payment", ...paths], { cwd: root, input: request, encoding: "utf8" });
}

test("the payment's features are those of pandas", async () => {
  const rows = linesOf(
    await exec(project, join(root, "bin/skewless"), "transform", "features.json", "request.json", "--envelope", "instances"),
  );
  assert.deepEqual(
    rows.map(({ x }) => x.map(Math.fround)),
    expected.x,
  );
});

test("the Worker and Go give XGBoost's predictions, with the same bits as each other", async () => {
  const { fraud } = await (await fetch(url, { method: "POST", body: request })).json();
  assert.equal(fraud.length, expected.fraud.length);
  for (const [row, want] of expected.fraud.entries()) {
    assert.ok(Math.abs(fraud[row] - want) <= 2 ** -23, `row ${row} gives ${fraud[row]}, and XGBoost ${want}`);
  }
  const [first, refitted] = linesOf(inGo("pipeline.json", "next.json").stdout);
  assert.deepEqual(first.fraud.map(Math.fround), fraud);
  assert.notDeepEqual(refitted, first);
});

test("a refit that reorders the slots is told, and cannot be given the model", async () => {
  assert.match(log, /2 moved.*The slots changed.*As expected.*Every output keeps its slots/s);
  const importing = exec(project, join(root, "bin/skewless"), "import", "model.json", "--features", "reordered.json");
  await assert.rejects(importing, /domain_hot=/);
});

test("Go does not reload a pipeline that has other outputs", () => {
  assert.match(inGo("pipeline.json", "features.json").stderr, /the output "prediction" is gone/);
});
