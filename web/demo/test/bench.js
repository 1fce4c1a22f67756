// Measures how soon the page shows an edit, and how long it is ever kept from answering: with a million rows, and with 400 columns.
import { launchChromium } from "../../../js/test/chromium.js";
import { FEATURES, file, Preview, repeated, serve } from "./preview.js";

const [browser, { url, server }] = await Promise.all([launchChromium(), serve()]);

/** Each edit refits the sample and changes two charts. It is timed until the frame after they are drawn. */
async function timeEdits(preview, lookup, chartName) {
  await preview.tab("Controls");
  await preview.press(lookup);
  const times = await preview.page.getByLabel("max_size").evaluate(async (field, name) => {
    const frame = () => new Promise(requestAnimationFrame);
    const chart = () => document.querySelector(`[aria-label=${name}] svg`);
    const taken = [];
    for (let i = 0; i < 21; i++) {
      const before = chart();
      const started = performance.now();
      field.value = String(2 + (i % 3));
      field.dispatchEvent(new Event("input"));
      while (chart() === before) await frame();
      taken.push(performance.now() - started);
      await frame();
    }
    return taken.sort((a, b) => a - b);
  }, chartName);
  return { edit_best_ms: times[0], edit_median_ms: times[10], edit_worst_ms: times[20] };
}

function print(page, figures) {
  console.log(JSON.stringify({ page, ...figures }, (_, value) => (typeof value === "number" ? Math.round(value) : value)));
}

async function aMillionRows() {
  const path = file("million.csv", repeated(1000));
  const preview = await Preview.open(browser, url);
  const { page } = preview;
  await preview.open({ "spec.json": FEATURES });
  await page.evaluate(() => {
    globalThis.longestTask = 0;
    new PerformanceObserver((list) => {
      globalThis.longestTask = Math.max(globalThis.longestTask, ...list.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
  });
  const start = performance.now();
  await page.getByLabel("Open files").setInputFiles(path);
  await preview.sees("[role=status]", "First");
  const sampleMs = performance.now() - start;
  await preview.sees("[role=status]", "All 1,000,000 rows");
  const figures = { sample_shown_ms: sampleMs, all_rows_ms: performance.now() - start };
  figures.longest_task_ms = await page.evaluate(() => globalThis.longestTask);
  print("a million rows", { ...figures, ...(await timeEdits(preview, "country_id", "country_hot")) });
  await preview.close();
}

/** The pipeline is the inferred one, of generated rows in which every fourth column is a category. */
async function fourHundredColumns() {
  const columns = Array.from({ length: 400 }, (_, j) => `c${String(j).padStart(3, "0")}`);
  const cell = (i, j) => (j % 4 === 0 ? `k${(i * (j + 7)) % 11}` : (100 * Math.sin(i * j + j)).toFixed(2));
  const lines = Array.from({ length: 2000 }, (_, i) => columns.map((_, j) => cell(i, j)).join());
  const preview = await Preview.open(browser, url);
  await preview.open({ "wide.csv": [columns.join(), ...lines].join("\n") });
  await preview.sees("[role=status]", "All 2,000 rows");
  print("400 columns", await timeEdits(preview, "c000_id", "c000_hot"));
  await preview.close();
}

try {
  await fourHundredColumns();
  await aMillionRows();
} finally {
  await browser.close();
  server.kill();
}
