// Whatever form a batch takes, it gives what the same values give as plain rows.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { load, transformStream } from "../dist/index.js";

const passThrough = (inputs) => load({ skewless: 1, inputs, outputs: Object.keys(inputs).map((name) => ({ name, allow_missing: true })) });

/** Returns a column as a table of each library, whole and as a slice from row 1. */
function tablesOf(values, type) {
  const table = flechette.tableFromColumns({ v: flechette.columnFromArray(values, type, { useBigInt: true }) });
  const bytes = flechette.tableToIPC(table, {});
  return [
    [flechette.tableFromIPC(bytes), 0],
    [arrow.tableFromIPC(bytes), 0],
    [arrow.tableFromIPC(bytes).slice(1), 1],
  ];
}

test("a result that is passed back in keeps its gaps, and its padding is no data", async () => {
  const times = [new Date("2024-02-29T12:00:00Z"), null];
  for (const [input, values, layout] of [
    [{ type: "int32" }, [1, null, 0]],
    [{ type: "int64", shape: [2] }, [[1, null], null, [0, 4]]],
    [{ type: "bool" }, [true, null, false]],
    [{ type: "timestamp" }, times],
    [{ type: "timestamp", unit: "s" }, times],
    [{ type: "timestamp", list: true }, [[times[0]], []], "padded"],
    [{ type: "int32", list: true }, [[1, 2, 0], [], [3]], "padded"],
    [{ type: "float32", list: true }, [[1], []], "padded"],
    [{ type: "string", list: true }, [["a", ""], [], ["b"]], "padded"],
    [{ type: "string", list: true }, [[], []], "padded"],
  ]) {
    const pipeline = await passThrough({ v: input });
    const rows = values.map((v) => ({ v }));
    const result = structuredClone(pipeline.transform(rows, { layout }));
    assert.deepEqual(pipeline.transform(result), pipeline.transform(rows), JSON.stringify(input));
  }
});

test("a shaped column that contradicts itself, or is sparse, is refused", async () => {
  const pipeline = await passThrough({ v: { type: "int32", list: true } });
  const data = new Int32Array(4);
  assert.throws(() => pipeline.transform({ v: { data, shape: [2, 2], lengths: [3, 0] } }), /2 lengths, each from 0 to its width of 2/);
  assert.throws(() => pipeline.transform({ v: { data, shape: [2, 2], missing: [1] } }), /its "missing" has 1/);
  for (const layout of ["sparse", "coo"]) {
    assert.throws(() => pipeline.transform(pipeline.transform([{ v: [1] }], { layout })), /the column "v" is sparse/);
  }
});

test("Arrow decimals are read from their digits, and durations as seconds", async () => {
  const { decimal, dictionary, duration, float16, list, TimeUnit } = flechette;
  const scalar = { type: "float64" };
  for (const [type, given, want, input = scalar] of [
    [decimal(9, 2, 32), [1225n, null, -10n], [12.25, null, -0.1]],
    ...[64, 128, 256].map((bits) => [decimal(9, 2, bits), [12.25, null, -0.1], [12.25, null, -0.1]]),
    [decimal(20, 0), [1n, 9007199254740993n], [1n, 9007199254740993n], { type: "int64" }],
    [list(decimal(9, 1)), [[1.5], [], [2.5, -1]], [[1.5], [], [2.5, -1]], { type: "float32", list: true }],
    [duration(TimeUnit.SECOND), [90n, null, -1n], [90, null, -1]],
    [duration(TimeUnit.NANOSECOND), [1_500_000_000n, 1n], [1.5, 1e-9]],
    [list(duration(TimeUnit.MILLISECOND)), [[250n], [1n]], [[0.25], [0.001]], { type: "float64", list: true }],
    [dictionary(duration(TimeUnit.MILLISECOND)), [250n, null, 250n], [0.25, null, 0.25]],
    [float16(), [2 ** -24, -65504, 0.5], [2 ** -24, -65504, 0.5]],
    [flechette.fixedSizeBinary(2), [Uint8Array.of(97, 98), Uint8Array.of(99, 100)], ["ab", "cd"], { type: "string" }],
  ]) {
    const pipeline = await passThrough({ v: input });
    for (const [table, start] of tablesOf(given, type)) {
      assert.deepEqual(pipeline.transform(table), pipeline.transform({ v: want.slice(start) }), JSON.stringify(type));
    }
  }
});

test("Arrow views give their strings", async () => {
  const pipeline = await passThrough({ v: { type: "string" } });
  const values = ["short", null, "é".repeat(40), "exactly 12 b"];
  const table = new arrow.Table({ v: arrow.vectorFromArray(values, new arrow.Utf8View()) });
  assert.deepEqual(pipeline.transform(table.slice(1)).v.data, values.slice(1));
  assert.deepEqual(pipeline.transform(flechette.tableFromIPC(arrow.tableToIPC(table))).v.data, values);
});

test("Arrow structs give a column for each path, which is null wherever a struct above it is", async () => {
  const { struct, list, int32, utf8, bool, timestamp } = flechette;
  const type = struct({
    home: struct({ rooms: int32(), owned: bool() }),
    since: timestamp(),
    orders: list(struct({ items: list(struct({ name: utf8() })), total: int32() })),
  });
  const since = new Date("2020-01-02T03:04:05Z");
  const orders = [
    { items: [{ name: "a" }, { name: "b" }], total: 1 },
    { items: [{ name: "c" }], total: 2 },
  ];
  const values = [null, { home: { rooms: 3, owned: true }, since, orders }, { home: null, since: null, orders: [] }];
  const want = { rooms: [null, 3, null], owned: [null, true, null], since: [null, since, null], totals: [[], [1, 2], []] };
  want.names = [[], ["a", "b", "c"], []];
  const inputs = {
    rooms: { type: "int32", column: "v.home.rooms" },
    owned: { type: "bool", column: "v.home.owned" },
    since: { type: "timestamp", column: "v.since" },
    totals: { type: "int32", list: true, column: "v.orders[].total" },
    names: { type: "string", list: true, column: "v.orders[].items[].name" },
  };
  const pipeline = await passThrough(inputs);
  for (const [table, start] of tablesOf(values, type)) {
    const flat = Object.fromEntries(Object.entries(want).map(([name, column]) => [inputs[name].column, column.slice(start)]));
    assert.deepEqual(pipeline.transform(table), pipeline.transform(flat));
  }
});

test("an envelope holds the rows", async () => {
  const pipeline = await passThrough({ a: { type: "int32" } });
  const envelope = "instances";
  const valuesOf = (batch) => [...pipeline.transform(batch, { envelope }).a.data];
  assert.deepEqual(valuesOf({ instances: [{ a: 1 }, { a: 2 }], jsonl: '{"instances": [{"a": 9}]}' }), [1, 2]);
  assert.deepEqual(valuesOf({ instances: { a: 3 } }), [3]);
  assert.throws(() => valuesOf({ inputs: [] }), { code: "data", message: /no member "instances".*"inputs"/ });
  assert.throws(() => valuesOf([{ a: 1 }]), /It is an array/);
});

test("a transform reports warnings and skipped rows, if it is asked to", async () => {
  const pipeline = await passThrough({ a: { type: "int32", min: 0, warn: { max: 5 } } });
  const rows = [{ a: 1 }, { a: 9 }, { a: -1 }];
  const options = { warnings: true, onInvalid: "skip" };
  const { valid: _, ...want } = pipeline.validate(rows, options);
  assert.deepEqual(want.violations.map(({ severity }) => severity).sort(), ["error", "warning"]);
  assert.deepEqual(pipeline.transform(rows, options).report, want);
  assert.deepEqual(pipeline.transform([rows[0]], options).report, { ok: true, rows: 1, invalidRows: 0, violations: [] });
  for (const [source, format] of [[rows], [["a\n1\n9\n-1\n"], "csv"]]) {
    const counts = [];
    for await (const { report } of transformStream(pipeline, source, { ...options, format })) counts.push(report.violations.length);
    assert.deepEqual(counts, [2]);
  }
});
