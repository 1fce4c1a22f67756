import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fit, load } from "../dist/index.js";

const specOf = (zone) => ({
  skewless: 1,
  inputs: { t: { type: "timestamp", unit: "s" } },
  features: { offset: { op: "expr", expr: `to_local(t, '${zone}') - t` } },
  outputs: ["offset"],
});

test("fit stores the platform's rules, which agree with Python's zoneinfo", async () => {
  const lines = readFileSync(new URL("../../internal/zones/testdata/zoneinfo.txt", import.meta.url), "utf8").split("\n");
  for (const zone of ["America/Chicago", "Australia/Lord_Howe"]) {
    const probes = lines.filter((line) => line.startsWith(zone)).map((line) => line.split(" ").map(Number));
    const rows = probes.map(([, t]) => ({ t }));
    const pipeline = await load((await fit(specOf(zone), rows)).text);
    assert.deepEqual(
      [...pipeline.transform(rows).offset.data],
      probes.map((probe) => probe[2]),
    );
  }
});

test("load never takes a zone's rules from the platform", async () => {
  await assert.rejects(load(specOf("America/Chicago")), /lacks the rules of the time zone "America\/Chicago". Run "skewless embed"/);
});

test("a misspelt zone gets its place and the nearest name", async () => {
  await assert.rejects(fit(specOf("America/Chicgo"), [{ t: 0 }]), /features.offset.expr: .* Did you mean "America\/Chicago"\?/);
});
