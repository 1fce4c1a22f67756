import { effect, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Violation } from "../../../../js/src/index.js";
import { readAgain } from "../files.js";
import { clipped, count, whole } from "../format.js";
import type { Analysis, Mark } from "../model.js";
import { columnFinder, culpritsOf } from "../names.js";
import { Result } from "../result.js";
import { profile, sample, analysis as shownAnalysis } from "../results.js";
import { expectedColumns, pick, scopeUpTo } from "../row.js";
import { view } from "../state.js";
import { data } from "../work.js";
import { ask } from "../workers.js";
import { ReadingForm, reworded } from "./messages.js";
import { Action } from "./widgets.js";

const PAGE_ROWS = 50;

/** The first row of the page that is shown. */
const first = signal(0);
/** The cell that a violation's link has led to. */
const spotlight = signal<{ row: number; violated: string } | undefined>(undefined);

effect(() => {
  void data.value;
  first.value = 0;
  spotlight.value = undefined;
});

const isInSight = () => view.value === "Data";

const sheet = new Result({
  from: () => data.value && sample.value && [data.value, first.value, expectedColumns.value],
  when: isInSight,
  compute: (stop, [file, row, columns]) => ask(stop, "sheet", scopeUpTo(row + PAGE_ROWS), file, row, PAGE_ROWS, JSON.parse(columns)),
});

const marks = new Result({
  from: () => data.value && sample.value && shownAnalysis.value && [data.value, shownAnalysis.value.fitted, first.value],
  when: isInSight,
  compute: (stop, [file, fitted, row]) => ask(stop, "marks", scopeUpTo(row + PAGE_ROWS), file, fitted, row, PAGE_ROWS),
});

function Broken({ violation, analysis }: { violation: Violation; analysis: Analysis }) {
  const { column, rule, severity, examples, hint = "" } = violation;
  const sources = culpritsOf(column, analysis.description.inputs, analysis.plan).filter((input) => input.column !== column);
  const show = (row: number) => {
    spotlight.value = { row, violated: column };
    first.value = row - (row % PAGE_ROWS);
  };
  return (
    <li class={`message ${severity}`}>
      <p>
        <span class="badge">{severity}</span> <strong>{column || "The row"}</strong>
        {sources.length > 0 && sources.length < 4 && `, made from ${sources.map((input) => input.column).join(" and ")},`} breaks{" "}
        <code>{rule}</code> in {count(violation.count, "row")}: expected {reworded(`${examples[0]?.expected}. ${hint}`)}
      </p>
      <p class="examples">
        {examples.map(({ row, line, found }) => (
          <button type="button" class="link" key={row} onClick={() => show(row)}>
            row {whole(row)}
            {line !== undefined && ` (line ${whole(line)})`}: {clipped(found, 40)}
          </button>
        ))}
      </p>
    </li>
  );
}

function Rows({ analysis }: { analysis: Analysis }) {
  const lit = useRef<HTMLTableCellElement>(null);
  const { columns = [], rows = [] } = sheet.value ?? {};
  const spot = spotlight.value;
  const isSpotShown = rows.some(({ row }) => row === spot?.row);
  useEffect(() => {
    lit.current?.focus({ preventScroll: true });
    lit.current?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [spot, isSpotShown]);

  // A violation leads to the cells that it comes from or, if it has none, to the row's number, whose column is "".
  const find = columnFinder(columns);
  const known = new Map<string, string[]>();
  const cellsOf = (violated: string) => {
    if (!known.has(violated)) {
      const found = culpritsOf(violated, analysis.description.inputs, analysis.plan).flatMap(({ column }) => find(column) ?? []);
      known.set(violated, found.length > 0 && found.length < 4 ? found : [find(violated) ?? ""]);
    }
    return known.get(violated) as string[];
  };
  const marked = new Map<string, Mark>();
  for (const mark of marks.value ?? []) {
    for (const place of cellsOf(mark.column).map((column) => `${mark.row} ${column}`)) {
      if (marked.get(place)?.severity !== "error") marked.set(place, mark);
    }
  }
  const cellProps = (row: number, column: string) => {
    const mark = marked.get(`${row} ${column}`);
    const isLit = spot?.row === row && cellsOf(spot.violated)[0] === column;
    return {
      class: mark?.severity,
      title: mark && `${mark.column || "The row"}: ${mark.found}, expected ${mark.expected}`,
      ...(isLit && { ref: lit, tabIndex: -1, "aria-current": true }),
    };
  };
  const follow = (row: number) => {
    pick(row);
    view.value = "Row";
  };
  return (
    <table aria-label="Rows of the data">
      <thead>
        <tr>
          <th>row</th>
          {columns.map((name) => (
            <th key={name}>{clipped(name, 60)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ row, line, cells, malformed }) => (
          <tr key={row}>
            <th scope="row" {...cellProps(row, "")}>
              <button
                type="button"
                class="link"
                title={line === undefined ? undefined : `Line ${line} of the file`}
                onClick={() => follow(row)}
              >
                {row}
              </button>
            </th>
            {malformed ? (
              <td class="error" colSpan={columns.length}>
                <code>{malformed.text}</code> has {malformed.found}
              </td>
            ) : (
              columns.map((name, j) => (
                <td key={name} {...cellProps(row, name)}>
                  {clipped(cells[j] ?? "", 60)}
                </td>
              ))
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Data({ analysis }: { analysis: Analysis }) {
  const file = data.value;
  if (!file) return <p class="empty">Open a data file to check it against the pipeline.</p>;
  const violations = analysis.report?.violations ?? [];
  const start = first.value;
  const isCounted = sample.value?.whole || profile.value !== sample.value;
  const end = Math.min(start + PAGE_ROWS, isCounted ? (profile.value?.rows ?? 0) : Infinity);
  const isLast = isCounted ? end === profile.value?.rows : (sheet.value?.rows.length ?? PAGE_ROWS) < PAGE_ROWS;
  return (
    <>
      {violations.length === 0 && <p class="message fine">No rule is broken in {count(analysis.report?.rows ?? 0, "row")}.</p>}
      <ul class="violations">
        {violations.map((violation) => (
          <Broken key={violation.message} violation={violation} analysis={analysis} />
        ))}
      </ul>
      {sample.value?.format !== "arrow" && (
        <details class="how">
          <summary>How {file.name} is read</summary>
          <ReadingForm key={file.id} file={file} onRead={readAgain} />
        </details>
      )}
      <div class="toolbar">
        <p class="legend">
          Rows {whole(start)} to {whole(end - 1)}. Press a row's number to follow it.
        </p>
        <div class="picker">
          <Action idle={start === 0} onPress={() => (first.value = start - PAGE_ROWS)}>
            Previous
          </Action>
          <Action idle={isLast} onPress={() => (first.value = start + PAGE_ROWS)}>
            Next
          </Action>
        </div>
      </div>
      <div class="sheet">
        <Rows analysis={analysis} />
      </div>
    </>
  );
}
