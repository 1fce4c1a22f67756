// One rule matches names in every form of batch, and a row that would be quietly imputed is invalid.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { fit, load, transformStream } from "../dist/index.js";

const pipeline = await load({
  skewless: 1,
  inputs: {
    support_calls: { type: "float32", default: -1 },
    country: { type: "string", default: "none" },
    status: { type: "string", default: "none" },
    devices: { type: "string", list: true },
  },
  features: { country_id: { op: "lookup", input: "country", vocabulary: ["DE", "FR"] } },
  outputs: ["support_calls", "country_id", "devices", "status"],
});
const want = pipeline.transform([{ support_calls: 3, country: "FR", devices: ["tv", "phone"] }]);
const rulesOf = (batch) => pipeline.validate(batch).violations.map(({ rule, examples }) => [rule, examples[0].row]);

class Subscriber {
  Devices = ["tv", "phone"];
  get supportCalls() {
    return 3;
  }
  get COUNTRY() {
    return "FR";
  }
  get unread() {
    throw new Error("a getter that no input needs was run");
  }
}

function formOf(entries) {
  const form = new FormData();
  for (const [key, value] of entries) form.append(key, value);
  return form;
}

test("a name matches whatever its case and spacing, in every form", async () => {
  const row = { SupportCalls: 3, Country: "FR", DEVICES: ["tv", "phone"] };
  const query = new URLSearchParams("support-calls=3&Country=FR&devices[]=tv&devices[]=phone");
  const columns = Object.fromEntries(Object.entries(row).map(([key, value]) => [key, [value]]));
  const batches = [[row], [new Map(Object.entries(row))], [query], [formOf(query)], [new Subscriber()], columns];
  batches.push([Object.assign(Object.create(null), row)], flechette.tableFromArrays(columns), { jsonl: JSON.stringify(row) });
  for (const [at, batch] of batches.entries()) assert.deepEqual(pipeline.transform(batch), want, `batch ${at}`);
  for await (const { features } of transformStream(pipeline, [row])) assert.deepEqual(features, want);
  assert.deepEqual(pipeline.transform([{ devices: row.DEVICES, country: "FR" }], { context: { SupportCalls: 3 } }), want);
});

test("a spelling that first appears in a late row is read too", () => {
  const { country_id } = pipeline.transform([...Array(700).fill({ country: "DE" }), { Country: "FR" }, { country: "DE" }]);
  assert.deepEqual([...country_id.data.slice(699)], [0, 1, 0]);
});

test("two keys for one input, and a key one slip from an absent input, make their row invalid", () => {
  for (const bad of [
    { country: "DE", Country: "FR" },
    { contry: "DE", support_calls: 1 },
  ]) {
    for (const row of [bad, new Map(Object.entries(bad)), new URLSearchParams(bad)]) {
      assert.deepEqual(rulesOf([{ country: "DE" }, row, { country: "FR" }]), [["key", 1]]);
    }
  }
  assert.throws(() => pipeline.transform([{ contry: "DE", support_calls: 1 }]), /Did you mean "country"/);
});

test("a row that has none of the pipeline's keys is invalid, as is a thing that is no row", () => {
  const strangers = [
    { instances: [{ country: "DE" }] },
    { country: undefined, other: 1 },
    new Map([["other", 1]]),
    new URLSearchParams("q=1"),
  ];
  for (const row of [...strangers, new Response("{}"), new Date(), new Set(["DE"]), new Blob(["{}"]), new Uint8Array(0)]) {
    assert.deepEqual(rulesOf([{}, row, new Map()]), [["key", 1]], String(row));
  }
  assert.throws(() => pipeline.transform([strangers[0]]), /"instances".*"country"/s);
  assert.throws(() => pipeline.transform([new Response("{}")]), /a Response/);
});

test("a feature is supplied only if the call names it", () => {
  const rows = [{ country: "DE", country_id: 1 }];
  assert.equal(pipeline.transform(rows).country_id.data[0], 0);
  assert.equal(pipeline.transform(rows, { supplied: ["country_id"] }).country_id.data[0], 1);
});

test("an envelope is opened in JSON text, whole or as a stream", async () => {
  const jsonl = JSON.stringify({ model: "v1", instances: [{ support_calls: 3, country: "FR", devices: ["tv", "phone"] }] });
  assert.deepEqual(pipeline.transform({ jsonl }, { envelope: "instances" }), want);
  const batches = [];
  for await (const { features } of transformStream(pipeline, jsonl.split(""), { format: "jsonl", envelope: "instances" }))
    batches.push(features);
  assert.deepEqual(batches, [want]);
});

test("a path reads nested objects, Maps, instances, structs and maps alike, and keeps lists aligned", async () => {
  const nested = await load({
    skewless: 1,
    inputs: { rooms: { type: "float32", column: "user.home.rooms" }, prices: { type: "float32", list: true, column: "cart[].price" } },
    outputs: ["rooms", { name: "prices", allow_missing: true }],
  });
  const { struct, list, map, utf8, float64 } = flechette;
  const cart = [{ price: 2 }, { price: null }, { price: 5 }];
  const user = { home: { rooms: 3 } };
  const home = new (class {
    get rooms() {
      return 3;
    }
  })();
  const tableOf = (value, type) =>
    flechette.tableFromArrays({ user: [value], cart: [cart] }, { types: { user: type, cart: list(struct({ price: float64() })) } });
  const structs = tableOf(user, struct({ home: struct({ rooms: float64() }) }));
  for (const [at, batch] of [
    [{ user, cart }],
    [{ user: new Map([["home", home]]), cart: [{ price: 2 }, {}, new Map([["price", "5"]])] }],
    { user: [user], cart: [cart] },
    structs,
    arrow.tableFromIPC(flechette.tableToIPC(structs, {})),
    tableOf([["home", { rooms: 3 }]], map(utf8(), struct({ rooms: float64() }))),
  ].entries()) {
    const { rooms, prices } = nested.transform(batch);
    assert.deepEqual([...rooms.data, ...prices.values], [3, 2, Number.NaN, 5], `batch ${at}`);
  }
});

test("an Arrow time without a zone is read in its input's zone, and one with a zone is an instant", async () => {
  const spec = { skewless: 1, inputs: { t: { type: "timestamp", zone: "America/Chicago" } }, outputs: ["t"] };
  const noon = new Date("2024-07-01T12:00:00Z");
  const tableIn = (zone) =>
    flechette.tableFromArrays({ t: [noon] }, { types: { t: flechette.timestamp(flechette.TimeUnit.MILLISECOND, zone) } });
  const zoned = await load((await fit(spec, tableIn(null))).text);
  const isoOf = (table) => new Date(Number(zoned.transform(table).t.data[0]) / 1000).toISOString();
  assert.equal(isoOf(tableIn(null)), "2024-07-01T17:00:00.000Z");
  assert.equal(isoOf(tableIn("Europe/Oslo")), noon.toISOString());
});

test("a fit notes the warnings that its rows broke", async () => {
  const spec = { skewless: 1, inputs: { a: { type: "float32", warn: { max: 5 } } }, features: { z: { op: "standardize", input: "a" } } };
  const { notes } = await fit({ ...spec, outputs: ["z"] }, [{ a: 1 }, { a: 9 }]);
  assert.match(notes[0].message, /expected at most 5/);
});
