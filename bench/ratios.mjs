// node ratios.mjs FIGURES CHART: prints how many times faster than its peers skewless was in one run, and draws the main ratios.
import { readFileSync, writeFileSync } from "node:fs";

const [figuresPath, chartPath] = process.argv.slice(2);
const lines = readFileSync(figuresPath, "utf8").split("\n");
const figures = lines.flatMap((line) => (line.includes('"ns_per_row"') ? [JSON.parse(line)] : []));
const SIZES = [1, 128, 65536];
const PYTHON = ["tensorflow", "keras", "onnxruntime", "polars", "scikit-learn"];
const MODELS = ["xgboost", "lightgbm", "scikit-learn", "onnxruntime"];

/** What is compared, ours and its workload, the peers, and their workload if that has another name. */
const MAIN = [
  ["Go native, census: the fastest Python peer", "skewless-native", "census", PYTHON],
  ["Go native, clicks: the fastest Python peer", "skewless-native", "clicks", PYTHON],
  ["Python, census: the fastest Python peer", "skewless-python", "census", PYTHON],
  ["Python, clicks: the fastest Python peer", "skewless-python", "clicks", PYTHON],
  ["Python with pandas, census: the same", "skewless-python-pandas", "census", PYTHON],
  ["Python with pandas, clicks: the same", "skewless-python-pandas", "clicks", PYTHON],
  ["Go in wazero, census: the fastest Python peer", "skewless-wazero", "census", PYTHON],
  ["Go in wazero, clicks: the fastest Python peer", "skewless-wazero", "clicks", PYTHON],
  ["Node rows, census: onnxruntime-web", "skewless-js", "census", ["onnxruntime-web"]],
  ["Node rows, census: TensorFlow.js", "skewless-js", "census", ["tfjs"]],
  ["Node rows, clicks: hand-written JS", "skewless-js", "clicks", ["js-hand-limbs"]],
  ["Node rows into an array, clicks: hand-written JS", "skewless-js-into", "clicks", ["js-hand-limbs"]],
  ["Node Arrow into an array, census: hand-written JS", "skewless-js-arrow-into", "census", ["js-hand"]],
  ["Node validate, Arrow: ajv on rows", "skewless-js-arrow", "census-validate", ["ajv"]],
  ["Node validate, rows: zod", "skewless-js", "census-validate", ["zod"]],
  ["Node CSV to features, census: udsv parsing", "skewless-js-csv", "census", ["udsv"], "census-csv"],
  ["Node CSV to features, clicks: udsv parsing", "skewless-js-csv", "clicks", ["udsv"], "clicks-csv"],
  ["Chromium rows, clicks: hand-written JS", "skewless-chromium", "clicks", ["js-hand-limbs-chromium"]],
  ...["xgboost", "lightgbm", "forest"].flatMap((model) => [
    [`Go native, ${model}: the fastest Python peer`, "skewless-native", `predict-${model}`, MODELS],
    [`Go in wazero, ${model}: the same`, "skewless-wazero", `predict-${model}`, MODELS],
    [`Python, ${model}: the same`, "skewless-python", `predict-${model}`, MODELS],
    [`Node rows, ${model}: onnxruntime-web`, "skewless-js", `predict-${model}`, ["onnxruntime-web"]],
  ]),
  ["Go native, lightgbm: leaves", "skewless-native", "predict-lightgbm", ["leaves-go"]],
];

function fastest(peers, workload, rows) {
  return Math.min(...figures.filter((f) => peers.includes(f.peer) && f.workload === workload && f.rows === rows).map((f) => f.ns_per_row));
}

const ratio = (ours, workload, peers, theirWorkload, rows) => fastest(peers, theirWorkload, rows) / fastest([ours], workload, rows);
const format = (x) => (x > 0 && x < Number.POSITIVE_INFINITY ? `${x >= 10 ? Math.round(x) : x.toPrecision(2)}x` : "");
const unique = (values) => [...new Set(values)];

function printTable(head, rows) {
  if (rows.length === 0) return;
  console.log(`\n| ${head.join(" | ")} |\n|---|${"--:|".repeat(head.length - 1)}`);
  for (const row of rows) console.log(`| ${row.join(" | ")} |`);
}

const main = MAIN.map(([label, ours, workload, peers, theirs = workload]) => [
  label,
  SIZES.map((rows) => ratio(ours, workload, peers, theirs, rows)),
]);
printTable(
  ["Interface, workload: peer", "1 row", "128", "65,536"],
  main.filter(([, ratios]) => ratios.some(format)).map(([label, ratios]) => [label, ...ratios.map(format)]),
);

// Every other workload that has a peer, against the fastest of them.
const others = unique(figures.map((f) => f.workload)).filter(
  (workload) => !/^(census|clicks)(-validate|-csv|-nocross)?$|^predict-/.test(workload),
);
printTable(
  ["Workload, interface: peers", "smallest batch first"],
  others.flatMap((workload) => {
    const all = figures.filter((f) => f.workload === workload);
    const peers = unique(all.map((f) => f.peer)).filter((peer) => !peer.startsWith("skewless"));
    return unique(all.map((f) => f.peer))
      .filter((peer) => peer.startsWith("skewless") && peers.length > 0)
      .map((ours) => {
        // A copy, or a standard library's parser, is compared with what runs in its own language.
        const rivals = peers.filter((peer) => !peer.endsWith(ours.startsWith("skewless-js") ? "-go" : "-js"));
        const ratios = unique(all.map((f) => f.rows)).map((rows) => format(ratio(ours, workload, rivals, workload, rows)));
        return [`${workload}, ${ours}: ${rivals.join(", ")}`, ratios.join(", ")];
      });
  }),
);

// No feature should cost more than 3x a row at ten times the size. A wider step is scaled to that.
const MOST_GROWTH = 3;
const growths = figures
  .filter((f) => f.peer.startsWith("skewless"))
  .flatMap(({ peer, workload, rows, ns_per_row }, _, ours) => {
    const next = Math.min(...ours.filter((f) => f.peer === peer && f.workload === workload && f.rows >= 10 * rows).map((f) => f.rows));
    const growth = (fastest([peer], workload, next) / ns_per_row) ** (1 / Math.log10(next / rows));
    return Number.isFinite(next) ? [{ label: `${workload}, ${peer}: ${rows} to ${next}`, growth }] : [];
  })
  .sort((a, b) => b.growth - a.growth);
printTable(
  ["The steepest growth", "cost of a row at ten times the size"],
  growths.filter(({ growth }, i) => i < 5 || growth > MOST_GROWTH).map(({ label, growth }) => [label, format(growth)]),
);

const [LEFT, DECADE, TOP, ROW] = [350, 110, 50, 24];
const COLOURS = ["#d95f02", "#1b9e77", "#7570b3"];
const x = (value) => (LEFT + DECADE * (Math.log10(value) + 2)).toFixed(1);
const bottom = TOP + ROW * main.length;
const text = (at, y, words, anchor, fill = "#222") => `<text x="${at}" y="${y}" text-anchor="${anchor}" fill="${fill}">${words}</text>`;
const parts = [
  ...[0.01, 0.1, 1, 10, 100].flatMap((tick) => [
    `<path d="M${x(tick)} ${TOP - 14}V${bottom - 10}" stroke="${tick === 1 ? "#222" : "#ddd"}"/>`,
    text(x(tick), bottom + 6, `${tick}x`, "middle"),
  ]),
  text(LEFT - 12, 20, "Times faster than the peer, at", "end"),
  ...["1 row", "128 rows", "65,536 rows"].map((words, i) => text(LEFT + 90 * i, 20, `● ${words}`, "start", COLOURS[i])),
  ...main.flatMap(([label, ratios], row) => [
    text(LEFT - 12, TOP + ROW * row + 4, label, "end"),
    ...ratios.map((value, i) =>
      format(value) ? `<circle cx="${x(value)}" cy="${TOP + ROW * row}" r="5" fill="${COLOURS[i]}" opacity=".85"/>` : "",
    ),
  ]),
];
const size = `viewBox="0 0 ${LEFT + 4.6 * DECADE} ${bottom + 20}"`;
writeFileSync(
  chartPath,
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13">\n<title>Speed against peers</title>\n<rect width="100%" height="100%" fill="#fff"/>\n${parts.join("\n")}\n</svg>\n`,
);
