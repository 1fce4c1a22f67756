import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchChromium } from "../../js/test/chromium.js";
import { address, server } from "./serve.mjs";

const browser = await launchChromium();
after(async () => {
  await browser.close();
  server.close();
});
const page = await browser.newPage();
await page.goto(address);
await page.waitForSelector("button:enabled", { timeout: 120_000 });

function submit(row) {
  const fill = (form, values) => {
    for (const [name, value] of Object.entries(values)) form.elements[name].value = value ?? "";
    form.requestSubmit();
    const output = form.querySelector("output");
    return { text: output.value, probability: Number(output.dataset.probability) };
  };
  return page.$eval("form", fill, row);
}

test("the form predicts what Python did", async () => {
  const lines = readFileSync(new URL("answers.jsonl", import.meta.url), "utf8");
  const rows = lines.trimEnd().split("\n").map(JSON.parse);
  assert.ok(rows.some((row) => row.age === null) && rows.some((row) => row.country === null), "some rows have gaps");
  for (const { probability, prediction, ...row } of rows) {
    const shown = await submit(row);
    assert.match(shown.text, new RegExp(`^This customer ${prediction} .* is (${Object.keys(row).join("|")})\\.$`));
    const expected = Math.max(probability, 1 - probability);
    assert.ok(Math.abs(shown.probability - expected) < 1e-12, `${JSON.stringify(row)} gives ${shown.probability}, not ${expected}`);
  }
});

test("a field that is no number is named, and nothing is predicted", async () => {
  assert.match((await submit({ age: "<b>old</b>" })).text, /"age".*<b>old<\/b>/);
});
