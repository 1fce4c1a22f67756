// examples/worker, and the types that the command line writes, in a project that has the packed tarball.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { exec, projectWithTarball, root } from "./project.js";
import { startWorker } from "./workerd.js";

const project = await projectWithTarball();
cpSync(join(root, "examples/worker"), project, { recursive: true });
const { url, child } = await startWorker(join(project, "worker.js"), join(project, "out"));
after(() => {
  child.kill();
  rmSync(project, { recursive: true });
});

const skewless = (...args) => exec(project, join(root, "bin/skewless"), ...args);
const post = (body) => fetch(url, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
const subscriber = { plan: "basic", months: 3, support_calls: 4 };

test("the Worker predicts what XGBoost did", async () => {
  const answers = readFileSync(join(project, "answers.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const rows = answers.map(({ probability, prediction, ...row }) => row);
  const { scores } = await (await post(rows)).json();
  for (const [row, { probability }] of answers.entries()) assert.ok(Math.abs(scores[row] - probability) < 1e-6, `row ${row}`);
  assert.deepEqual(await (await post(rows[0])).json(), { scores: [scores[0]] });
});

test("the Worker answers 422 with the report", async () => {
  const response = await post([subscriber, { plan: "gold", months: -1 }]);
  assert.equal(response.status, 422);
  const { violations } = await response.json();
  assert.deepEqual(
    violations.map(({ column, rule, examples: [{ row, value }] }) => [column, rule, row, value]),
    [
      ["plan", "values", 1, "gold"],
      ["months", "min", 1, -1],
    ],
  );
});

test("the Worker refuses other requests, and goes on serving", async () => {
  assert.equal((await fetch(url)).status, 405);
  assert.equal((await post('{"plan": ')).status, 400);
  assert.equal((await fetch(url, { method: "POST", body: new Blob(["{}"]).stream(), duplex: "half" })).status, 411);
  assert.equal((await post(" ".repeat((128 << 10) + 1))).status, 413);
  assert.equal((await post(subscriber)).status, 200);
});

test("generated types accept right code, refuse wrong code, and keep odd names as text", async () => {
  const odd = '*/ "<img>"\n\u2028`x`; ../x';
  const spec = {
    skewless: 1,
    inputs: {
      age: { type: "float32", required: true },
      [odd]: { type: "string" },
      ["__proto__"]: { type: "int64", default: 0 },
      tags: { type: "string", list: true, separator: "|" },
      point: { type: "float32", shape: [2], default: [0, 0] },
      label: { type: "bool", training: true, required: true },
    },
    features: { ids: { op: "hash", input: "tags", buckets: 10 }, x: { op: "concat", inputs: ["age", "point"] } },
    outputs: [
      "x",
      "ids",
      odd,
      "__proto__",
      "label",
      { name: "padded", from: "ids", layout: "padded" },
      { name: "sparse", from: "x", layout: "sparse" },
    ],
  };
  writeFileSync(join(project, "odd.json"), JSON.stringify(spec));
  await skewless("types", "odd.json", "-o", "odd.ts");
  const name = JSON.stringify(odd);
  writeFileSync(
    join(project, "use.ts"),
    `import { load } from "skewless";
import type { Outputs, Row } from "./odd.js";

const pipeline = await load<Row, Outputs>(${JSON.stringify(JSON.stringify(spec))});
const outputs = pipeline.transform([{ age: 30, ${name}: "a", ["__proto__"]: 1n, tags: ["a"] }, { age: 1, tags: "a|b" }]);
const x: Float32Array = outputs.x.data;
const width: 3 = outputs.x.shape[1];
const ids: Int32Array = outputs.ids.values;
const text: (string | null)[] = outputs[${name}].data;
const long: BigInt64Array = outputs.__proto__.data;
const kept: Int32Array = pipeline.transform({ jsonl: "" }, { onInvalid: "skip" }).kept;
const arrays = [x, ids, text, long, kept, outputs.padded.lengths, outputs.sparse.indices];
console.log(width, arrays.map((array) => array.constructor.name).join());

export function mistakes() {
  // @ts-expect-error
  pipeline.transform([{ tags: [] }]);
  // @ts-expect-error
  pipeline.transform([{ age: 30, tags: [1] }]);
  // @ts-expect-error
  outputs.y;
  // @ts-expect-error
  outputs.ids.data;
  // @ts-expect-error
  outputs.label.data;
}
`,
  );
  await exec(project, join(root, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "use.ts");
  assert.equal(
    await exec(project, process.execPath, "use.js"),
    "3 Float32Array,Int32Array,Array,BigInt64Array,Int32Array,Int32Array,BigInt64Array\n",
  );
});

test("types refuses a pipeline that is not fitted", async () => {
  await skewless("infer", join(root, "examples/churn/test.csv"), "-o", "spec.json");
  await assert.rejects(skewless("types", "spec.json"), /not known until these are fitted: age_\w+.*skewless fit/s);
});
