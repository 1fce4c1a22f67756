// The generated schema, as an editor's validator reads it, accepts what the core accepts and catches plain mistakes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import jsonService from "vscode-json-languageservice";

const { getLanguageService, TextDocument } = jsonService;
const examples = new URL("../core/internal/pipeline/op/examples/", import.meta.url);
const read = (name) => JSON.parse(readFileSync(new URL(name, examples), "utf8"));
const [schema, inputs] = [read("../../../../../docs/pipeline.schema.json"), read("inputs.json")];
const service = getLanguageService({});

async function problems(parts) {
  const document = TextDocument.create("pipeline.json", "json", 0, JSON.stringify({ skewless: 1, inputs, ...parts }));
  const found = await service.doValidation(document, service.parseJSONDocument(document), undefined, schema);
  return found.map(({ message }) => message);
}

test("every operator's examples are valid", async () => {
  for (const name of readdirSync(examples)
    .filter((name) => name.endsWith(".json"))
    .filter((name) => name !== "inputs.json")) {
    for (const features of read(name)) {
      assert.deepEqual(await problems({ features, outputs: ["y", { name: "z", from: "y", layout: "coo" }] }), [], name);
    }
  }
});

test("mistakes are found", async () => {
  for (const parts of [
    { features: { y: { op: "hash", input: "city" } } },
    { features: { y: { op: "hash", input: "city", buckets: "many" } } },
    { features: { y: { op: "log1p", input: "price", buckets: 3 } } },
    { features: { y: { op: "impute", input: "price", fit: { method: "mode" } } } },
    { features: { y: { op: "log2p", input: "price" } } },
    { inputs: { x: { type: "float" } } },
    { rules: { r: { expr: "price > 0", severity: "fatal" } } },
  ]) {
    assert.equal((await problems(parts)).length, 1, JSON.stringify(parts));
  }
});
