// What the page shows and gives out, which must be what the command does on the same files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { tableFromArrays, tableToIPC } from "@uwdata/flechette";
import { csvFormatRows, csvParse } from "d3-dsv";
import {
  CLI,
  EXAMPLE,
  FEATURES,
  file,
  fittedByTheCommand,
  inRepository,
  pageTests,
  repeated,
  run,
  scratch,
  serve,
  TRAIN,
} from "./preview.js";

const onPage = await pageTests();

onPage("the example shows each node's distribution, and the graph its plan", async (preview, page) => {
  const rows = csvParse(TRAIN);
  const share = (holds) => `${Number((rows.filter(holds).length / 10).toPrecision(2))}%`;
  await preview
    .card("age", `${share(({ age }) => age === "")} missing`)
    .locator("svg rect")
    .first()
    .waitFor();
  await preview.card("age_filled", /\D0% missing/).waitFor();
  await preview.card("country_id", `${share(({ country }) => ["BR", "JP"].includes(country))} unknown`).waitFor();
  await preview.card("support_calls").waitFor();
  await preview.write(FEATURES);
  await preview.tab("Graph");
  await page.locator(".node", { hasText: "prediction" }).waitFor({ state: "detached" });
  assert.deepEqual(await page.locator(".node.shared strong").allTextContents(), ["plan_id", "tenure"]);
  assert.deepEqual(await page.locator(".node.skipped strong").allTextContents(), ["months_z"]);
  await preview.sees(".node", /country_id.*‹FR›/);
  await page.locator(".node", { hasText: "spend_log" }).click();
  assert.deepEqual(await page.locator(".node.lit strong").allTextContents(), ["spend", "spend_log", "spend_z", "x"]);
});

onPage("the editor places errors, completes from the schema, and the preview follows", async (preview, page) => {
  await preview.write(EXAMPLE.replace('"input": "age_filled"', '"input": "age_filed"'));
  await preview.sees("[role=alert]", /line 14.*Did you mean "age_filled"/s);
  await preview.sees("[role=alert]", '"age_filed"');
  await preview.press("Show in the text");
  await preview.sees(".cm-lintRange-error", /^"age_filed"$/);
  await preview.sees(".status", "Of an earlier version");
  await preview.write(EXAMPLE.replace('"min": 18', '"mni": 18'));
  await preview.sees("[role=alert]", '"mni"');
  await preview.press("Show in the text");
  await preview.sees(".cm-lintRange-error", /^"mni"$/);
  await preview.write(EXAMPLE.replace('"country": {', '"country": {"column": "contry", '));
  await preview.sees("[role=alert]", '"contry"');
  await preview.press("Show in the text");
  await preview.sees(".cm-lintRange-error", /^"contry"$/);

  await preview.write(
    '{"skewless": 1, "inputs": {"age": {"type": "float32"}}, "outputs": ["y"], "features": {"y": {"input": "age", "op": ',
  );
  await page.keyboard.type('"standa');
  await page.getByRole("option", { name: "standardize" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("}}}");
  await preview.card("y", "0 ± 1").waitFor();
  await preview.sees("main .error", "50 rows would be refused");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
});

onPage("the controls edit the text in place", async (preview, page) => {
  await preview.write(FEATURES);
  await preview.tab("Controls");
  await page.getByRole("button", { name: "country_id", exact: true }).click();
  await page.getByLabel("max_size").fill("2");
  await preview.card("country_hot", "float32[3]").waitFor();
  await page.getByRole("button", { name: "months_z", exact: true }).click();
  await page.getByLabel("part of x").check();
  await page.getByLabel("add a feature").selectOption("clip");
  await preview.press("Add");
  await page.getByLabel("an output").check();
  await preview.press("tenure");
  await page.getByRole("textbox", { name: /^boundaries/ }).fill("30, 40, 50");
  await preview.press("device_id");
  await preview.sees(".controls", "also removes what is made from it: device_hot");
  await preview.press("Remove device_id");
  await preview.card("x", "float32[13]").waitFor();

  const spec = JSON.parse(FEATURES);
  spec.features.tenure.boundaries = [30, 40, 50];
  spec.features.country_id.fit.max_size = 2;
  spec.features.months_z_clip = { op: "clip", input: "months_z", min: 0 };
  spec.features.x.inputs = ["age_z", "spend_z", "country_hot", "plan_hot", "tenure_hot", "months_z"];
  spec.outputs.push("months_z_clip");
  delete spec.features.device_id;
  delete spec.features.device_hot;
  assert.deepEqual(JSON.parse(await preview.download("pipeline.json")), JSON.parse(fittedByTheCommand(JSON.stringify(spec), TRAIN)));
});

onPage("a row is followed to named slots, and the form tries another", async (preview, page) => {
  file("pipeline.json", fittedByTheCommand(EXAMPLE, TRAIN));
  const { x } = JSON.parse(run(CLI, "transform", "pipeline.json", "rows.csv").split("\n")[7]);
  await preview.tab("Row");
  await preview.follow(7);
  await preview.sees(".slots tr", `spend_z${x[1]}`);
  assert.deepEqual((await page.getByRole("table", { name: "Output x" }).locator("td:last-child").allTextContents()).map(Number), x);

  await page.getByLabel("country string").fill("Atlantis");
  await preview.sees(".slots tr", /country_hot=\(unknown\)1$/);
  await page.getByLabel("age float32").fill("7");
  await preview.sees(".entry .error", "Expected at least 18");
  assert.equal(await page.locator(".slots").count(), 0);
  await preview.press("Reset the row");
  await page.getByLabel("spend float32").fill("-5");
  await preview.sees(".entry:has([aria-invalid=true])", /spend.*This makes spend_log undefined/);
  await preview.tab("Graph");
  await preview.sees(".node.error", "spend_log");
  await preview.sees(".node", /^x.*refused$/);
});

onPage("the model's prediction, reasons and score are those of the command", async (preview, page) => {
  const pipeline = file("pipeline.json", fittedByTheCommand(EXAMPLE, TRAIN));
  const outputsOf = (path) =>
    run(CLI, "transform", pipeline, path, "--outputs", "prediction,probabilities,reasons")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const labels = csvParse(TRAIN).map(({ churned }) => Number(churned));
  const all = outputsOf("rows.csv");
  const accuracy = all.filter(({ prediction }, row) => prediction === labels[row]).length / 1000;
  const loss = -all.reduce((sum, { probabilities }, row) => sum + Math.log(probabilities[labels[row]]), 0) / 1000;
  await preview.card("The model", new RegExp(`accuracy${accuracy.toFixed(3)}.*log loss${loss.toFixed(3)}`)).waitFor();

  await preview.tab("Row");
  await page.getByLabel("months float32").fill("1");
  const [{ prediction, probabilities, reasons }] = outputsOf(file("row.json", JSON.stringify({ ...csvParse(TRAIN)[0], months: 1 })));
  await preview.card("Prediction", new RegExp(`^Prediction${prediction}.*1: ${Math.round(100 * probabilities[1])}%`)).waitFor();
  await preview.sees(".shares tr", `months+${Number(reasons[4].toPrecision(3))}`);

  await preview.tab("Features");
  await preview.write(EXAMPLE.replace('"max_size": 5', '"max_size": 1'));
  await preview.sees(".message.warning", "The model no longer fits");
  await preview.card("country_hot", "float32[2]").waitFor();
  await preview.tab("Use");
  await page.locator(".primary[aria-disabled=true]").waitFor();
});

onPage("the downloads are the command's, to the byte", async (preview) => {
  const pipeline = await preview.download("pipeline.json");
  assert.equal(pipeline, fittedByTheCommand(EXAMPLE, TRAIN));
  assert.equal(
    await preview.download("features.csv"),
    run(CLI, "transform", file("pipeline.json", pipeline), "rows.csv", "--format", "csv"),
  );
});

onPage("the figures of the inputs are those of stats", async (preview) => {
  const { columns, rows } = JSON.parse(run(CLI, "stats", file("rows.csv", TRAIN), "--json"));
  const three = (x) => Number(x.toPrecision(3));
  for (const { name, numbers, missing, distinct } of columns.filter(({ name }) => name !== "devices" && name !== "autopay")) {
    const footer = await preview.card(name).locator("footer").textContent();
    assert.ok(footer.startsWith(`${Number(((100 * missing) / rows).toPrecision(2))}% missing`), `${name}: ${footer}`);
    assert.ok(footer.endsWith(numbers ? `${three(numbers.mean)} ± ${three(numbers.std)}` : `${distinct} distinct`), `${name}: ${footer}`);
  }
});

onPage("a share that is nearly whole, and ticks that are close, are not rounded into a lie", async (preview) => {
  const spec = '{"skewless": 1, "inputs": {"rare": {"type": "float64"}, "latitude": {"type": "float64"}, "code": {"type": "string"}}}';
  const rows = Array.from({ length: 400 }, (_, i) => [i === 7 ? 1 : "", 41.88 + i / 4000, i < 100 ? "commonest" : `c${i % 20}`]);
  await preview.open({ "rows.csv": csvFormatRows([["rare", "latitude", "code"], ...rows]), "spec.json": spec });
  await preview.card("rare", "99.75% missing").waitFor();
  await preview.card("code", "commonest 25%").waitFor();
  const ticks = await preview.card("latitude", "41.9").locator("svg text").allTextContents();
  assert.ok(ticks.length > 2);
  assert.deepEqual([...new Set(ticks)], ticks);
});

onPage("CSV, JSON and Arrow are inferred and fitted, in a sample and then whole", async (preview) => {
  const rows = Array.from({ length: 4000 }, (_, i) => ({ n: i + 0.5, word: i < 3500 ? `a "${i % 2}",\nb` : "late" }));
  const columns = { n: rows.map(({ n }) => n), word: rows.map(({ word }) => word) };
  const csv = csvFormatRows([["n", "word"], ...rows.map(Object.values)]);
  const files = {
    "rows.csv": csv,
    "utf16.txt": Buffer.from(`\ufeff${csv}`, "utf16le"),
    "rows.csv.gz": gzipSync(csv),
    "rows.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
    "rows.json": JSON.stringify(rows, null, 1),
    "rows.arrow": tableToIPC(tableFromArrays(columns), { format: "file" }),
  };
  for (const [name, contents] of Object.entries(files)) {
    await preview.open({ [name]: contents });
    await preview.sees("[role=status]", "All 4,000 rows");
    await preview.card("n", "2000 ± 1155").waitFor();
    await preview.card("word", "3 distinct").waitFor();
  }
  assert.equal(csvParse(await preview.download("features.csv")).length, 4000);
});

onPage("a file that cannot be read is named, and nothing is lost", async (preview) => {
  for (const [name, contents, message] of [
    ["empty.csv", "", /no rows|empty/],
    ["quote.csv", 'a,b\n1,"2', /line 2/],
    ["rows.parquet", "PAR1\0\0", /Parquet/],
    ["photo.png", readFileSync(inRepository("docs/preview.png")), /an image/],
  ]) {
    await preview.drop({ [name]: contents });
    await preview.sees(".notice", new RegExp(`${name}: .*(${message.source})`));
  }
  await preview.write(FEATURES.replace('"max_size": 5', '"max_size": 1'));
  await preview.card("country_hot", "float32[2]").locator("svg").waitFor();
});

onPage("a message that cites a way of reading comes with its control", async (preview, page) => {
  await preview.drop({ "latin.csv": Buffer.from("café,b\n1,x\n3,y\n", "latin1") });
  await preview.sees(".notice", "“Encoding” windows-1252");
  await page.getByLabel("Encoding").selectOption("windows-1252");
  await preview.press("Read again");
  await preview.card("café").waitFor();

  await preview.drop({ "bare.csv": "1,2\n3,4\n5,6\n" });
  assert.doesNotMatch(await page.locator(".notice.error").textContent(), /--|in code/);
  await page.getByLabel("Column names").fill("a, b");
  await preview.press("Read again");
  await preview.card("b", "4 ± 1.63").waitFor();
});

onPage("the page asks how to read dates and numbers, unless later rows settle it", async (preview) => {
  await preview.open({ "rows.csv": 'day,n\n01/02/2024,"1,500"\n03/02/2024,"2,500"\n' });
  await preview.sees(".empty", "No pipeline has been drafted yet");
  await preview.press("Day first");
  await preview.press("Decimal comma");
  await preview.card("day", "mean 2024-02-02").waitFor();
  await preview.card("n", "2 ± 0.5").waitFor();

  await preview.open({ "late.csv": `day\n${"01/02/2024\n02/02/2024\n".repeat(3000)}01/25/2024\n` });
  await preview.card("day", "mean 2024-01-17").waitFor();
});

onPage("violations are those of validate, and lead to their cells, even past the sample", async (preview, page) => {
  const rows = `${repeated(5)}${"7,US,basic,1,1,0,true,tv,0\n".repeat(8)}30,US,basic\n30,US,pro,1,1,0,true,tv,0,extra\n`;
  await preview.open({ "bad.csv": rows, "mine.json": FEATURES });
  const pipeline = file("pipeline.json", fittedByTheCommand(FEATURES, rows, "--on-invalid", "skip"));
  const report = JSON.parse(run(CLI, "validate", pipeline, "rows.csv", "--json"));
  await preview.sees("main .error", `${report.invalidRows} rows would be refused`);
  await preview.tab("Data");
  const shown = await page.locator(".violations li > p:first-child").allTextContents();
  assert.deepEqual(
    shown.map((text) => /^(\w+) (The row|\w+).* breaks (\w+) in (\d+) row/.exec(text).slice(1)),
    report.violations.map(({ severity, column, rule, count }) => [severity, column || "The row", rule, String(count)]),
  );
  await page.getByRole("button", { name: "259.53" }).first().click();
  await preview.sees("td.warning:focus", "259.53");
  await preview.press("row 5,000 (line 5,002): 7");
  await preview.sees("td.error:focus", /^7$/);
  assert.equal(await page.locator("td.error", { hasText: /^7$/ }).count(), 8);
  await preview.sees("td.error", "30,US,pro,1,1,0,true,tv,0,extra has 10 cells");
  await preview.press("5009");
  await preview.sees(".message.error", "Line 5011 has 10 cells");
  assert.equal(await page.locator(".entry .error").count(), 0);

  await preview.follow(3456);
  await page.waitForFunction((age) => document.querySelector(".entry input").value === age, csvParse(TRAIN)[456].age);
  await preview.follow(9999);
  await preview.sees(".message.error", "There is no row 9,999");
  assert.equal(csvParse(await preview.download("features.csv")).length, 5010 - report.invalidRows);
  await preview.sees(".notice", `leaves out ${report.invalidRows} invalid rows`);
});

onPage("drift is that of stats --against, in every column, and is never green for what it could not tell", async (preview, page) => {
  await preview.tab("Drift");
  await preview.press("Use the example's test.csv");
  await preview.sees(".message.fine", "No column has drifted");
  const [header, ...lines] = TRAIN.trimEnd().split("\n");
  const moved = [header.replace("country", "Country"), ...lines.map((line) => line.replace(/\d$/, "1").replace(",true,", ",false,"))];
  await preview.drop({ "june.csv": moved.join("\n") });
  const report = JSON.parse(run(CLI, "stats", "june.csv", "--against", file("rows.csv", TRAIN), "--json"));
  assert.deepEqual(report.drifted, ["autopay", "churned"]);
  await preview.sees(".message", "2 of 9 columns drifted");
  for (const { name, drifted, distance, threshold } of report.columns) {
    const figures = `distance ${distance.toFixed(3)}threshold ${threshold.toFixed(3)}`;
    await preview.card(name, new RegExp(`${drifted ? "drifted" : "steady"}.*${figures}`, "s")).waitFor();
  }

  await preview.drop({ "three.csv": [header, ...lines.slice(0, 3)].join("\n") });
  await preview.sees("main .message", /too few/);
  assert.equal(await page.locator(".message.fine").count(), 0);
  await preview.drop({ "empty.csv": `${header}\n` });
  await preview.sees(".notice.error", /empty.csv: .*no rows/);
});

onPage("two pipelines are compared as diff does", async (preview, page) => {
  const older = fittedByTheCommand(FEATURES, TRAIN.replaceAll(",US,", ",JP,"));
  await preview.write(FEATURES);
  await preview.tab("Compare");
  await preview.drop({ "old.json": older });
  await preview.sees(".message.error", "The slots changed");
  const { changes, outputs } = JSON.parse(
    run(CLI, "diff", "old.json", file("new.json", fittedByTheCommand(FEATURES, TRAIN)), "rows.csv", "--json"),
  );
  assert.deepEqual((await page.locator(".changes li").allTextContents()).sort(), changes.map(({ message }) => message).sort());
  await preview.sees("tr", `x${outputs[0].changedRows} of 1,000`);

  await preview.press("Pin this version");
  await preview.sees(".message.fine", "Nothing changed");
  await preview.write(FEATURES.replace('"min": 18', '"min": 25'));
  await preview.sees(".message.error", /Only this pipeline refuses \d+ rows/);
});

onPage("names and cells stay text", async (preview, page) => {
  const names = ["__proto__", "<img src=x onerror=alert(1)>", "../x", "=1+1", "constructor"];
  const csv = csvFormatRows([
    names,
    ...Array.from({ length: 40 }, (_, i) => [i, `<b>${i % 2}</b>`, i / 4, `=${i % 3}+1;=2`, i % 2 ? "__proto__" : "`x`"]),
  ]);
  await preview.drop({ "<i>.csv": csv, "second.csv": csv });
  await preview.sees(".key.current", "second.csv, 40 rows");
  await preview.tab("Controls");
  for (const view of ["Drift", "Features", "Graph", "Row", "Data", "Use"]) {
    await preview.tab(view);
    for (const name of names) await preview.sees("main", name);
    assert.equal(await page.locator("img, b, i").count(), 0);
  }
  const snippet = file("odd.mjs", await page.locator("pre").textContent());
  file("pipeline.json", await preview.download("pipeline.json"));
  assert.ok(JSON.parse(run(process.execPath, snippet)).length > 4);

  await preview.write(JSON.stringify({ skewless: 1, inputs: { "=1+1": { type: "string" } }, outputs: ["=1+1"] }));
  assert.match(await preview.download("features.csv"), /^'=1\+1\n"'=0\+1;=2"\n/);
});

onPage("a wide pipeline draws the lanes that are in sight, and follows an edit of any of them", async (preview, page) => {
  const names = Array.from({ length: 100 }, (_, j) => `c${j + 100}`);
  const rows = Array.from({ length: 60 }, (_, i) => names.map((_, j) => `k${(i + j) % 5}`));
  await preview.open({ "wide.csv": csvFormatRows([names, ...rows]) });
  await preview.card("c100_hot", "float32[6]").waitFor();
  assert.equal(await preview.card("c199_hot").count(), 0);
  await page.locator(".lane", { hasText: "c199" }).scrollIntoViewIfNeeded();
  await preview.tab("Controls");
  await preview.press("c199_id");
  await page.getByLabel("max_size").fill("2");
  await preview.card("c199_hot", "float32[3]").waitFor();
  await preview.card("x", "float32[597]").waitFor();
});

/** Has the page press Cancel itself at a stage's first progress, which it hears of only if it is not the one at work. */
function cancelAt(page, stage) {
  return page.evaluate((name) => {
    const observer = new MutationObserver(() => {
      if (!new RegExp(`${name}: [1-9]`).test(document.querySelector(".stage")?.textContent)) return;
      observer.disconnect();
      document.querySelector(".stage + button").click();
      document.body.dataset.cancelled = name;
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  }, stage);
}

onPage("a large file goes through a worker that can be cancelled, and its sample's draft never stays", async (preview, page) => {
  const sorted = `n,kind\n${["a", "b", "c"].map((kind) => Array.from({ length: 50_000 }, (_, i) => `${i % 97}.5,${kind}\n`).join("")).join("")}`;
  await cancelAt(page, "Reading");
  await preview.open({ "sorted.csv": sorted });
  await page.locator("[data-cancelled=Reading]").waitFor();
  await preview.sees("[role=status]", /First [\d,]+ rows/);
  await cancelAt(page, "Fitting");
  await preview.press("Use all rows");
  await page.locator("[data-cancelled=Fitting]").waitFor();
  const expected = run(CLI, "fit", file("spec.json", run(CLI, "infer", "sorted.csv")), "sorted.csv");
  assert.match(expected, /"a", "b", "c"/);
  assert.equal(await preview.download("pipeline.json"), expected);
  await preview.sees("[role=status]", "All 150,000 rows");
});

onPage(
  "the command opens a pipeline alone, whose form works",
  async (preview, page) => {
    await preview.sees(".files", "No data with pipeline.json");
    await preview.tab("Row");
    await page.getByLabel("plan string").fill("pro");
    await page.getByLabel("months float32").fill("3");
    await preview.sees(".steps li", /plan_hot.*pro: 1$/);
    await preview.sees(".shares tr", "months");
  },
  { args: () => [inRepository("examples/worker/pipeline.json")] },
);

onPage(
  "the command converts compressed text in another encoding",
  async (preview) => {
    await preview.card("café", "2.25 ± 0.75").waitFor();
    await preview.tab("Data");
    await preview.sees("td", "1,5");
  },
  { args: () => [file("rows.csv.gz", gzipSync(Buffer.from("café;b\n1,5;x\n3,0;y\n", "latin1"))), "--encoding", "windows-1252"] },
);

function parquetOf(name, rows) {
  const spec = file("spend.json", '{"skewless": 1, "inputs": {"spend": {"type": "float64"}}, "outputs": ["spend"]}');
  run(CLI, "transform", spec, file("rows.csv", rows), "-o", name);
  return join(scratch, name);
}

onPage(
  "the command opens two data files for drift, and converts Parquet, named or dropped",
  async (preview) => {
    await preview.sees(".message.fine", "No column has drifted");
    await preview.drop({ "dropped.parquet": readFileSync(parquetOf("dropped.parquet", `spend\n${"900\n".repeat(500)}`)) });
    await preview.card("spend", "drifted").waitFor();
  },
  { args: () => [parquetOf("rows.parquet", TRAIN), file("second.csv", TRAIN)] },
);

onPage("the command joins the blocks of a long JSON array", (preview) => preview.sees("[role=status]", "All 40,000 rows"), {
  args: () => [file("long.json", JSON.stringify(Array.from({ length: 40_000 }, (_, n) => ({ n }))))],
});

test("the command refuses a file that is not there", () => assert.rejects(serve("absent.csv"), /absent\.csv: no such file/));
