import assert from "node:assert/strict";
import { test } from "node:test";
import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { load } from "../dist/index.js";

const passThrough = (input) => load({ skewless: 1, inputs: { v: input }, outputs: [{ name: "v", allow_missing: true }] });
const repeat = (some) => Array.from({ length: 600 }, (_, i) => some[(i + Math.floor(i / 7)) % some.length]);
const list = (type) => new arrow.List(new arrow.Field("item", type, true));
const WORDS = ["a", null, "", "é😀", "a text of more than twenty-four bytes"];
const TIMES = [new Date("1969-12-31"), null, new Date("2024-02-29")];

const ARROW_CASES = [
  [
    { type: "int32" },
    [-128, null, 127, 0],
    [new arrow.Int8(), new arrow.Int16(), new arrow.Int32(), new arrow.Float32(), new arrow.Float16()],
  ],
  [{ type: "float32", default: 9 }, [255, null, 0], [new arrow.Uint8(), new arrow.Uint32(), new arrow.Float32(), new arrow.Float64()]],
  [{ type: "int64" }, [9007199254740993n, null, -1n], [new arrow.Int64()]],
  [{ type: "uint64" }, [2n ** 64n - 1n, null], [new arrow.Uint64()]],
  [{ type: "bool" }, [true, null, false, true, true], [new arrow.Bool()]],
  [{ type: "float32" }, [null], [new arrow.Null()]],
  [{ type: "string" }, WORDS, [new arrow.Utf8(), new arrow.LargeUtf8(), new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8())]],
  [{ type: "string" }, ["x".repeat(20_000), null, "b"], [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())]],
  [
    { type: "timestamp" },
    TIMES,
    [new arrow.DateDay(), new arrow.DateMillisecond(), new arrow.TimestampSecond(), new arrow.TimestampNanosecond()],
  ],
  [{ type: "string", list: true }, [["a", null], [], null, ["b", "c", "d"]], [list(new arrow.Utf8())]],
  [{ type: "bool", list: true }, [[true, false, true], [], [false]], [list(new arrow.Bool())]],
  [
    { type: "float32", shape: [2] },
    [
      [1, 2],
      [null, 4],
      [5, 6],
    ],
    [new arrow.FixedSizeList(2, new arrow.Field("item", new arrow.Float32(), true)), list(new arrow.Int16())],
  ],
];

test("Arrow tables and columns give what the same values do as rows", async () => {
  for (const [input, some, types] of ARROW_CASES) {
    const pipeline = await passThrough(input);
    const values = repeat(some);
    const want = (part) => pipeline.transform(part.map((v) => ({ v })));
    assert.deepEqual(pipeline.transform({ v: values }), want(values));
    for (const type of types) {
      const table = new arrow.Table({ v: arrow.vectorFromArray(values, type) });
      for (const [start, end] of [
        [0, 600],
        [3, 517],
        [9, 10],
        [5, 5],
      ]) {
        assert.deepEqual(pipeline.transform(table.slice(start, end)), want(values.slice(start, end)), `${type} from ${start}`);
      }
      const twice = table.concat(table);
      assert.deepEqual(pipeline.transform(twice), want([...values, ...values]), `${type} in two batches`);
      assert.deepEqual(
        pipeline.transform(flechette.tableFromIPC(arrow.tableToIPC(twice))),
        want([...values, ...values]),
        `${type} in flechette`,
      );
    }
  }
});

test("an Arrow column of another type is refused by name, and only if it is needed", async () => {
  const pipeline = await load({ skewless: 1, inputs: { v: { type: "float32" }, w: { type: "float32" } }, outputs: ["v", "w"] });
  const table = new arrow.Table({ v: arrow.vectorFromArray([1], new arrow.TimeSecond()), w: arrow.vectorFromArray([1]) });
  assert.throws(() => pipeline.transform(table), /the column "v" has the Arrow type time/);
  assert.deepEqual([...pipeline.transform(table, { outputs: ["w"] }).w.data], [1]);
});

test("results can be given back as columns", async () => {
  for (const [input, values] of [
    [
      { type: "float32", shape: [2] },
      [
        [1, 2],
        [3, 4],
      ],
    ],
    [{ type: "int64", list: true }, [[1n], [], [2n, 3n]]],
    [{ type: "string", list: true }, [["a"], []]],
  ]) {
    const pipeline = await passThrough(input);
    const features = pipeline.transform({ v: repeat(values) });
    assert.deepEqual(pipeline.transform(features), features);
  }
});

test("columns that disagree are refused", async () => {
  const pipeline = await load({ skewless: 1, inputs: { a: { type: "float32" }, b: { type: "float32" } }, outputs: ["a", "b"] });
  assert.throws(() => pipeline.transform({ a: [1, 2], b: new Float32Array(1) }), /the column "b" has 1 rows, but "a" has 2/);
  assert.throws(() => pipeline.transform({ a: 1, b: 2 }), /To give one row, put it in an array/);
  assert.throws(() => pipeline.transform({ a: { values: [1], rowSplits: [0, 2] }, b: [1] }), /rowSplits that do not rise/);
  assert.throws(() => pipeline.transform([{ a: 1, b: 1 }, null]), /row 1 is null, expected an object/);
});

test("strings arrive as they would one by one, whatever stands next to them", async () => {
  const pipeline = await passThrough({ type: "string" });
  const values = repeat(["ascii", "é", "\ud83d", "\ude00", "😀", "\ufeffx", "日本語"]);
  const want = values.map((text) => text.toWellFormed());
  assert.deepEqual(pipeline.transform(values.map((v) => ({ v }))).v.data, want);
  assert.deepEqual(pipeline.transform({ v: values }).v.data, want);
});

test("rows may differ in their keys, and be instances, maps or forms", async () => {
  const pipeline = await load({
    skewless: 1,
    inputs: { a: { type: "int32", default: 0 }, b: { type: "int32", default: 0 } },
    outputs: ["a", "b"],
  });
  class Getter {
    b = 8;
    get a() {
      return 7;
    }
  }
  const rows = [
    { a: 1, b: 2 },
    { b: 4, other: {}, a: 3 },
    {},
    new Getter(),
    new Map([["a", 5]]),
    new URLSearchParams("b=6"),
    Object.freeze({ a: undefined }),
  ];
  const { a, b } = pipeline.transform(rows);
  assert.deepEqual(
    [[...a.data], [...b.data]],
    [
      [1, 3, 0, 7, 5, 0, 0],
      [2, 4, 0, 8, 0, 6, 0],
    ],
  );
});

test("values of no usable type are violations, and an unsafe integer is not rounded", async () => {
  const pipeline = await passThrough({ type: "int64" });
  const cyclic = [];
  cyclic.push(cyclic, 1);
  const values = [2 ** 53, 2n ** 63n, Symbol("s"), () => 1, new Date(Number.NaN), cyclic, {}];
  assert.equal(pipeline.validate(values.map((v) => ({ v }))).invalidRows, values.length);
});

test("long text is read in pieces, as a string or as bytes", async () => {
  const pipeline = await passThrough({ type: "string" });
  const values = Array.from({ length: 40_000 }, (_, i) => (i === 20_000 ? "é".repeat(400_000) : `😀 ${i}\n"`));
  const csv = `v\n${values.map((text) => `"${text.replaceAll('"', '""')}"`).join("\n")}`;
  const jsonl = values.map((v) => JSON.stringify({ v })).join("\n");
  for (const batch of [{ csv }, { csv: new TextEncoder().encode(csv) }, { jsonl }])
    assert.deepEqual(pipeline.transform(batch).v.data, values);
});

test("text whose outputs far outweigh it gives them at their exact size, with any options", async () => {
  const p = await load({
    skewless: 1,
    inputs: { id: { type: "int32", max: 98 }, user: { type: "float32", default: 1 } },
    features: {
      slot: { op: "identity", input: "id", buckets: 100 },
      hot: { op: "one_hot", input: "slot" },
      x: { op: "concat", inputs: ["hot", "user"] },
    },
    outputs: ["x"],
  });
  const ids = Array.from({ length: 20_000 }, (_, i) => i % 100);
  const csv = `id\n${ids.join("\n")}\n`;
  const want = Float32Array.from(ids.filter((id) => id < 99).flatMap((id) => [...Array.from({ length: 100 }, (_, j) => +(j === id)), 7]));
  for (const into of [undefined, { x: new Float32Array(want.length) }]) {
    const { x, kept } = p.transform({ csv }, { onInvalid: "skip", context: { user: 7 }, into });
    assert.deepEqual([x.data, x.data.buffer.byteLength, kept.length, kept[99]], [want, want.byteLength, 19_800, 100]);
  }
  assert.throws(() => p.transform({ csv }), /line 101: "id" is 99, expected at most 98 \(here and in 199 more rows\)/);
});
