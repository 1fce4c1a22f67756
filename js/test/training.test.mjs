import assert from "node:assert/strict";
import { test } from "node:test";
import { diff, fit, infer, load, Statistics } from "../dist/index.js";

const range = (first, n = 100) => Array.from({ length: n }, (_, i) => first + i);
const standardize = (input = {}) => ({
  skewless: 1,
  inputs: { v: { type: "float64", ...input } },
  features: { x: { op: "standardize", input: "v" } },
  outputs: ["x"],
});
const rowsOf = (values) => values.map((v) => ({ v }));

test("inferred types keep the digits of a large mean", async () => {
  const rows = rowsOf([1700000001, 1700000031, 1700000061]);
  const pipeline = await load((await fit((await infer(rows)).spec, rows)).spec);
  assert.deepEqual(pipeline.transform(rows).x.data, Float32Array.of(-Math.sqrt(1.5), 0, Math.sqrt(1.5)));
});

test("ids that look numeric are inferred as text", async () => {
  const csv = "id,n\n00123456,1\n1234e005,2\n68fd1e64,3\n";
  const { spec } = await infer({ csv });
  assert.equal(spec.inputs.id.type, "string");
  const { id } = (await load(spec)).transform({ csv }, { outputs: ["id"] });
  assert.deepEqual(id.data, ["00123456", "1234e005", "68fd1e64"]);
});

test("a constant column divides by 1, and fit says so", async () => {
  const { text, notes } = await fit(standardize(), rowsOf([5, 5, 5]));
  assert.equal((await load(text)).transform([{ v: 6 }]).x.data[0], 1);
  assert.match(notes[0].message, /constant/);
});

test("every form of batch, whole or in parts, gives one fit", async () => {
  const values = range(0, 1000).map(Math.sqrt);
  const { text } = await fit(standardize(), rowsOf(values));
  const parts = async function* () {
    yield { v: Float64Array.from(values.slice(700)) };
    yield rowsOf(values.slice(300, 700));
    yield { csv: `v\n${values.slice(0, 300).join("\n")}\n` };
  };
  assert.equal((await fit(standardize(), parts)).text, text);
});

test("an invalid row fails a fit unless it is skipped", async () => {
  const rows = rowsOf([1, -1, 3]);
  await assert.rejects(fit(standardize({ min: 0 }), rows), (error) => error.report.invalidRows === 1);
  const { spec, skippedRows } = await fit(standardize({ min: 0 }), rows, { onInvalid: "skip" });
  assert.deepEqual([spec.features.x.mean, skippedRows], [2, 1]);
});

test("rows count once, though a key comes late or a batch fails", async () => {
  const statistics = await Statistics.create();
  const rows = rowsOf(range(1, 600));
  rows[599] = JSON.parse('{"v": 600, "__proto__": "late"}');
  statistics.add(rows).add([{ v: 0 }]);
  assert.throws(() => statistics.add([...rows, 7]), /expected an object/);
  const { rows: count, columns } = statistics.summary();
  assert.deepEqual([count, columns[0].numbers.mean, columns[1].name, columns[1].missing], [601, 300, "__proto__", 600]);
});

test("instances merge their statistics and compare them with training's", async () => {
  const pipeline = await load((await fit(standardize(), { v: range(1) }, { statistics: true })).text);
  const [a, b] = [await Statistics.create({ pipeline }), await Statistics.create({ pipeline })];
  for (const v of range(1, 50)) a.add([{ v: String(v), secret: "not gathered" }]);
  a.merge(JSON.stringify(b.add({ v: range(51, 50) })));
  assert.deepEqual([a.drift().ok, a.drift().columns[0].distance, a.summary().columns.length], [true, 0, 1]);
  b.clear();
  const [column] = b.add({ v: range(1001) }).drift().columns;
  assert.deepEqual([column.drifted, column.distance, column.checks[0].bins[0].baseline], [true, 1, 99]);
});

test("float32 values do not drift from their decimal spelling", async () => {
  const values = range(0, 1000).map((i) => (i % 3) / 10);
  const baseline = (await Statistics.create()).add({ v: values });
  assert.equal((await Statistics.create()).add({ v: Float32Array.from(values) }).drift({ baseline }).columns[0].distance, 0);
});

test("misuse is named", async () => {
  const statistics = await Statistics.create({ pipeline: standardize() });
  assert.throws(() => statistics.drift(), /carries no statistics/);
  assert.throws(() => statistics.merge({ skewless_statistics: 2 }), /format version 2/);
  await assert.rejects(infer([{ v: 1 }], { lable: "v" }), /no option "lable"/);
  statistics.dispose();
  assert.throws(() => statistics.summary(), /disposed/);
});

test("a refit that reorders slots is found by diff, and prevented by like", async () => {
  const spec = {
    skewless: 1,
    inputs: { plan: { type: "string" } },
    features: { id: { op: "lookup", input: "plan" }, x: { op: "one_hot", input: "id" } },
    outputs: ["x"],
  };
  const june = { plan: ["pro", "pro", "basic"] };
  const old = await load((await fit(spec, { plan: ["basic", "basic", "pro"] })).text);
  const moved = await diff(old, (await fit(spec, june)).spec, () => [june, june]);
  assert.deepEqual([moved.slotsChanged, moved.rows, moved.outputs[0].changedRows], [true, 6, 6]);
  assert.deepEqual(await diff(old, (await fit(spec, june, { like: old })).text), { slotsChanged: false, changes: [], outputs: [] });
});

test("fits that overlap, and statistics that are still open, share no instance", async () => {
  const open = (await Statistics.create()).add({ v: [1, 2] });
  const slowly = (values) =>
    async function* () {
      for (const v of values) yield await Promise.resolve([{ v }]);
    };
  const means = async () =>
    (await Promise.all([range(0), range(100)].map((values) => fit(standardize(), slowly(values))))).map(
      ({ text }) => /"mean": ([\d.]+)/.exec(text)[1],
    );
  assert.deepEqual([await means(), await means()], Array(2).fill(["49.5", "149.5"]));
  assert.equal(open.summary().rows, 2);
  open.dispose();
  open.dispose();
  assert.equal((await Statistics.create()).summary().rows, 0);
});
