import assert from "node:assert/strict";
import { test } from "node:test";
import { infer, load, Statistics } from "../dist/index.js";

const table = (rows, v) => ({ csv: `v,w\n${Array.from({ length: rows }, (_, i) => `${v(i)},${i % 7}.5\n`).join("")}` });

test("infer names a row of units, and takes a stand-in for a gap", async () => {
  const units = await infer(table(200, (i) => (i === 0 ? "mm" : 3 * i)));
  assert.equal(units.spec.inputs.v.type, "float64");
  assert.match(units.notes[0].message, /"mm" on line 2/);
  const standIn = await infer(table(200, (i) => (i % 7 === 0 ? -200 : i % 40)));
  assert.deepEqual(standIn.spec.inputs.v.missing, [-200]);
});

test("infer follows nested rows", async () => {
  const draft = await infer([
    { user: { age: 30 }, cart: [{ price: 1.5 }, { price: 2 }] },
    { user: { age: 41 }, cart: [] },
  ]);
  assert.deepEqual(Object.keys(draft.spec.inputs).sort(), ["cart[].price", "user.age"]);
});

test("a stand-in in a few rows is drift", async () => {
  const [baseline, current] = [await Statistics.create(), await Statistics.create()];
  baseline.add(table(3000, (i) => i % 70));
  current.add(table(3000, (i) => (i % 13 === 0 ? -999 : i % 70)));
  assert.deepEqual(current.drift({ baseline: baseline.save() }).drifted, ["v"]);
});

test("the options of a CSV batch settle empty rows, quotes and spaces", async () => {
  const pipeline = await load({ skewless: 1, inputs: { a: { type: "float64", default: 0 } }, outputs: ["a"] });
  const read = (batch) => [...pipeline.transform(batch).a.data];
  assert.deepEqual(read({ csv: "a,b\n1,2\n,\n3,4\n", emptyRows: "keep" }), [1, 0, 3]);
  assert.deepEqual(read({ csv: "a,b\n1,2\n,\n3,4\n", emptyRows: "skip" }), [1, 3]);
  assert.deepEqual(read({ csv: 'a\tb\n1\t"big\n3\t27"\n', quoting: false }), [1, 3]);
  assert.deepEqual(read({ csv: "a   b\n1   2\n 3  4\n", separator: "spaces" }), [1, 3]);
  assert.throws(() => read({ csv: "" }), /the file is empty/);
});
