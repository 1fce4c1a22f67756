import type { ColumnDrift, Drift as Report } from "../../../../js/src/index.js";
import { dataFile, openSecond } from "../files.js";
import { count } from "../format.js";
import { drift } from "../results.js";
import { EXAMPLE, fetched, isExample } from "../served.js";
import { data, work } from "../work.js";
import { tasks } from "../workers.js";
import { Comparison } from "./charts.js";
import { reworded } from "./messages.js";
import { FileButton } from "./widgets.js";

const MEASURES = { "kolmogorov-smirnov": "Kolmogorov–Smirnov", "total-variation": "total variation" };

function Column({ column }: { column: ColumnDrift }) {
  const { name, drifted, aspect, measure, distance, threshold, checks } = column;
  const steady = column.undecided ? "too few values" : "steady";
  return (
    <article class={drifted ? "card drifted" : "card"} aria-label={name}>
      <header>
        <strong class="name">{name}</strong>
        <span class="badge">{drifted ? "drifted" : steady}</span>
      </header>
      <p class="kind">
        {aspect} · {MEASURES[measure]}
      </p>
      <Comparison name={name} bins={checks.find((check) => check.aspect === aspect)?.bins ?? []} />
      <footer>
        <span>distance {distance.toFixed(3)}</span>
        <span>threshold {threshold.toFixed(3)}</span>
      </footer>
    </article>
  );
}

function Verdict({ report, name }: { report: Report; name: string }) {
  const { ok, columns, drifted, added } = report;
  const compared = count(columns.length, "column");
  const undecided = columns.filter((column) => column.undecided).length;
  const sentences = [
    !ok && `${drifted.length} of ${compared} drifted.`,
    ok && undecided === 0 && `No column has drifted, of the ${compared} compared.`,
    undecided > 0 && `${undecided} of ${compared} had too few values to tell a drift from chance.`,
    added.length > 0 && `Only ${name} has ${added.join(", ")}.`,
  ];
  return <p class={ok && undecided === 0 ? "message fine" : "message warning"}>{sentences.filter(Boolean).join(" ")}</p>;
}

async function openExample(): Promise<void> {
  const { name, url } = EXAMPLE.second;
  await openSecond(dataFile(name, await fetched(EXAMPLE.second), {}, url));
}

export function Drift() {
  const file = data.value;
  const { second } = work.value;
  if (!file) return <p class="empty">Open a data file first, then a second to compare with it.</p>;
  const choose = (
    <FileButton label={second ? "Compare another file" : "Choose a second file"} onFiles={([given]) => given && openSecond(given)} />
  );
  if (!second) {
    return (
      <div class="empty">
        <p>Drop a second file here to see how its columns have moved from those of {file.name}.</p>
        <div class="picker">
          {choose}
          {isExample(file) && (
            <button type="button" onClick={openExample}>
              Use the example's test.csv
            </button>
          )}
        </div>
      </div>
    );
  }
  const { value: report, problem } = drift.outcome.value ?? {};
  const columns = report?.columns.toSorted((a, b) => b.distance - b.threshold - (a.distance - a.threshold));
  const described = (name: string, rows: number | undefined) => (rows === undefined ? name : `${name}, ${count(rows, "row")}`);
  return (
    <>
      {report && <Verdict report={report} name={second.name} />}
      {problem && <p class="message error">The files could not be compared: {reworded(problem.message)}</p>}
      <div class="toolbar">
        <p class="legend">
          <span class="key baseline">{described(file.name, report?.baselineRows)}</span>
          <span class="key current">{described(second.name, report?.currentRows)}</span>
        </p>
        {choose}
      </div>
      {!report && !problem && tasks.value.length === 0 && (
        <button type="button" onClick={() => drift.request()}>
          Compare
        </button>
      )}
      <section class="lane">
        {columns?.map((column) => (
          <Column key={column.name} column={column} />
        ))}
      </section>
    </>
  );
}
