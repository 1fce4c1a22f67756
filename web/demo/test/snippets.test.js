// Each snippet is run as it is copied, and must give its row of the download.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { csvParseRows } from "d3-dsv";
import { file, isFirefox, pageTests, run } from "./preview.js";

const onPage = await pageTests();
let workers = 0;

/** Runs the three snippets, and compares what each gives with some cells of a row of features.csv. */
async function assertSnippetsGive(preview, row, isWanted) {
  file("pipeline.json", await preview.download("pipeline.json"));
  const [header, ...rows] = csvParseRows(await preview.download("features.csv"));
  const want = rows[row].filter((_, at) => isWanted(header[at])).map(Math.fround);
  const assertGives = (values) => assert.deepEqual(values.map(Math.fround), want);
  assert.ok(want.length > 1);

  const script = await preview.snippet("JavaScript");
  assert.match(script, /npm install/);
  assertGives(JSON.parse(run(process.execPath, file("main.mjs", script))));

  const program = await preview.snippet("Go");
  assertGives(run("go", "run", file("main.go", program)).trim().slice(1, -1).split(" "));

  // A module is imported once, and so is the pipeline that it names.
  workers++;
  const source = (await preview.snippet("Worker")).replace("./pipeline.json", `./pipeline.json?${workers}`);
  const { default: worker } = await import(pathToFileURL(file(`worker${workers}.mjs`, source)));
  const post = (body) => worker.fetch(new Request("http://localhost/", { method: "POST", body }));
  assertGives(await (await post(/const row = `([^`]*)`/.exec(program)[1])).json());
  assert.equal((await post('{"unknown": 1}')).status, 422);
}

onPage("the example's snippets give the row that is followed", async (preview, page) => {
  await preview.tab("Row");
  await preview.follow(7);
  await preview.tab("Use");
  await preview.sees(".snippet", "It transforms row 7");
  await assertSnippetsGive(preview, 7, (name) => /^(probabilities=)?[01]$/.test(name));
  if (isFirefox) return; // Its driver cannot grant the clipboard.
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await preview.press("Copy");
  await preview.sees("button", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await page.locator("pre").textContent());
});

onPage("the snippets mean what a German file's cells do, and never hold an invalid row", async (preview) => {
  const spec = {
    skewless: 1,
    inputs: {
      price: { type: "float64", decimal: ",", min: 0 },
      "`sizes`": { type: "int64", list: true, separator: "|" },
      code: { type: "string" },
      day: { type: "timestamp", date_order: "dmy" },
    },
    features: {
      size_id: { op: "lookup", input: "`sizes`" },
      size_hot: { op: "one_hot", input: "size_id" },
      code_id: { op: "lookup", input: "code" },
      month: { op: "expr", expr: "month(day)" },
      x: { op: "concat", inputs: ["price", "size_hot", "code_id", "month"] },
    },
    outputs: ["x"],
  };
  const rows = "price;`sizes`;code;day\n-1;1;7;01.02.2024\n1.250;10;007;03.04.2024\n2,5;9007199254740993|10;7;05.06.2024\n";
  await preview.open({ "german.csv": rows, "spec.json": JSON.stringify(spec) });
  await preview.tab("Use");
  await preview.sees(".snippet", "It transforms row 1");
  assert.match(await preview.snippet("JavaScript"), /price: 1250,/);
  await assertSnippetsGive(preview, 0, () => true);
});
