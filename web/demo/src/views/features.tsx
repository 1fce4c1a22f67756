import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { ColumnSummary, Description, NodeInfo } from "../../../../js/src/index.js";
import { label } from "../editing.js";
import { count, day, listed, percent, short, typeOf, whole } from "../format.js";
import { lanesOf } from "../lanes.js";
import type { Analysis, Feature, Figures } from "../model.js";
import { columnFinder } from "../names.js";
import { modelNodesOf } from "../pipeline-text.js";
import { inference, profile, sample } from "../results.js";
import { selected, view } from "../state.js";
import { work } from "../work.js";
import { Distribution } from "./charts.js";
import { Note } from "./messages.js";
import { Predictions } from "./model.js";
import { Nearby } from "./nearby.js";

function Card(props: {
  name: string;
  kind: string;
  origin: "input" | "feature" | "unused";
  badge?: string | undefined;
  children: ComponentChildren;
}) {
  const { name, kind, origin, badge, children } = props;
  const isSelected = useMemo(() => computed(() => origin !== "unused" && selected.value === name), [origin, name]);
  return (
    <article class={`card ${origin}`} aria-label={name} aria-current={isSelected.value}>
      <header>
        <button type="button" class="name" title={name} disabled={origin === "unused"} onClick={() => (selected.value = name)}>
          {name}
        </button>
        {badge && <span class="badge">{badge}</span>}
      </header>
      <p class="kind">{kind}</p>
      {children}
    </article>
  );
}

function Share({ name, part, of }: { name: string; part: number; of: number }) {
  return (
    <span class={part > 0 ? "share some" : "share"} title={`${whole(part)} of ${whole(of)}`}>
      {percent(part, of)} {name}
    </span>
  );
}

function Body({ figures, isTime, filled }: { figures: Figures; isTime: boolean; filled?: { part: number; of: number } | undefined }) {
  const { numbers, distinct, unknown } = figures;
  // A mean that is only the rounding of a sum is shown as the 0 that it stands for.
  const mean = numbers && Math.abs(numbers.mean) > 1e-6 * numbers.std ? numbers.mean : 0;
  return (
    <>
      <Distribution figures={figures} isTime={isTime} />
      <footer>
        {filled ? <Share name="defaulted" {...filled} /> : <Share name="missing" part={figures.missing} of={figures.count} />}
        {unknown !== undefined && <Share name="unknown" part={unknown} of={figures.count} />}
        {numbers && (
          <span title="Mean and standard deviation">{isTime ? `mean ${day(mean)}` : `${short(mean)} ± ${short(numbers.std)}`}</span>
        )}
        {!numbers && distinct !== undefined && unknown === undefined && <span>{whole(distinct)} distinct</span>}
      </footer>
    </>
  );
}

/** How many parts of a joined vector are named. */
const MOST_PARTS = 60;

/** The slots of a joined vector, by the part that fills them. */
function Parts({ feature, description }: { feature: Feature; description: Description }) {
  const widths = new Map([...description.inputs, ...description.features].map(({ name, width }) => [name, width]));
  const unnamed = feature.inputs.length - MOST_PARTS;
  return (
    <ol class="parts">
      {feature.inputs.slice(0, MOST_PARTS).map((name, at) => (
        <li key={at} style={{ flexGrow: Math.sqrt(widths.get(name) ?? 1) }}>
          <button type="button" onClick={() => (selected.value = name)}>
            {name} <small>{whole(widths.get(name) ?? 0)}</small>
          </button>
        </li>
      ))}
      {unnamed > 0 && <li class="legend">and {whole(unnamed)} more</li>}
    </ol>
  );
}

/** Inference's notes are shown only while the text comes from that very draft. */
const draft = computed(() => (work.value.draft && work.value.draft === inference.value?.scope ? inference.value.value : undefined));

function Warnings({ analysis }: { analysis: Analysis }) {
  const { report, notes, description, modelProblem } = analysis;
  const invalid = report?.invalidRows ?? 0;
  const joins = new Set(description.features.filter(({ op }) => op === "concat").map(({ name }) => name));
  const leaking = description.outputs.filter(({ from, training }) => training && joins.has(from)).map(({ name }) => name);
  const caveat = work.value.draft === "sample" ? `In the first ${count(sample.value?.rows ?? 0, "row")}: ` : "";
  const worded = ({ name, message }: { name: string; message: string }) =>
    name === "" || message.includes(JSON.stringify(name)) ? message : `${name}: ${message}`;
  // The Data tab has the rules that are warnings, which a fit notes too.
  const fitNotes = notes.filter(({ message }) => !report?.violations.some((violation) => message.includes(violation.message)));
  const messages = [...(draft.value?.notes ?? []).map((note) => caveat + worded(note)), ...fitNotes.map(worded)];
  const shown = messages.map((message) => <Note key={message} message={message} />);
  return (
    <>
      {modelProblem && <p class="message warning">The model no longer fits these features, so they are shown without it. Undo, or train a new one.</p>}
      {invalid > 0 && (
        <p class="message error">
          {count(invalid, "row")} would be refused.{" "}
          <button type="button" class="link" onClick={() => (view.value = "Data")}>
            See why
          </button>
        </p>
      )}
      {leaking.length > 0 && (
        <p class="message error">
          The label, {label.value}, is a part of {listed(leaking)}. A model would learn from its own answer, and serving would have no {leaking[0]}.
        </p>
      )}
      {shown.slice(0, MOST_NOTES)}
      {shown.length > MOST_NOTES && (
        <details class="how">
          <summary>{count(shown.length - MOST_NOTES, "more note")}</summary>
          {shown.slice(MOST_NOTES)}
        </details>
      )}
    </>
  );
}

const MOST_NOTES = 4;

/** The lanes that are always drawn. Those of a wider pipeline are drawn as they come into sight. */
const EAGER_LANES = 24;

const figuresOf = (column: ColumnSummary): Figures => ({ ...column, count: column.count + column.missing });

export function Features({ analysis }: { analysis: Analysis }) {
  const { description, plan } = analysis;
  const { lanes, combined } = lanesOf(description);
  const figures = new Map(analysis.figures.map((node) => [node.name, node]));
  const planned = new Map(plan.nodes.map((node) => [node.name, node]));
  const raw = new Map(profile.value?.columns.map((column) => [column.name, column]));
  const badgeOf = (name: string) =>
    planned.get(name)?.outputs.length ? "output" : planned.get(name)?.status === "skipped" ? "skipped" : undefined;
  const body = (node: NodeInfo, filled?: { part: number; of: number }) => {
    const found = figures.get(node.name);
    if (found) return <Body figures={found} isTime={node.type === "timestamp"} filled={filled} />;
    return <div class="chart blank">{(node.width ?? 0) > 1 ? count(node.width ?? 0, "slot") : "no data"}</div>;
  };
  const card = (feature: Feature) => (
    <Card key={feature.name} name={feature.name} kind={`${feature.op} → ${typeOf(feature)}`} origin="feature" badge={badgeOf(feature.name)}>
      {feature.op === "concat" ? <Parts feature={feature} description={description} /> : body(feature)}
    </Card>
  );
  const find = columnFinder([...raw.keys()]);
  const used = new Set(description.inputs.map(({ column }) => find(column)));
  const unused = [...raw.values()].filter(({ name }) => !used.has(name));
  const ofModel = new Set(modelNodesOf(description.features));
  const joined = combined.filter(({ op, name }) => op === "concat" && !ofModel.has(name));
  const mixed = combined.filter(({ op, name }) => op !== "concat" && !ofModel.has(name));
  return (
    <>
      <Warnings analysis={analysis} />
      <Predictions analysis={analysis} />
      <div class="joined">{joined.map(card)}</div>
      {lanes.map(({ input, features }, at) => {
        const column = raw.get(find(input.column) ?? "");
        const filled = column && input.default !== undefined ? { part: column.missing, of: profile.value?.rows ?? 0 } : undefined;
        const kind = `${input.training ? "training input" : "input"} · ${typeOf(input)}`;
        return (
          <Nearby key={input.name} name={input.name} isEager={at < EAGER_LANES}>
            {() => [
              <Card key={input.name} name={input.name} kind={kind} origin="input" badge={badgeOf(input.name)}>
                {body(input, filled)}
              </Card>,
              ...features.map(card),
            ]}
          </Nearby>
        );
      })}
      {mixed.length > 0 && <h3>From several inputs</h3>}
      <section class="lane">{mixed.map(card)}</section>
      {unused.length > 0 && <h3>Columns that the pipeline does not read</h3>}
      <section class="lane">
        {unused.map((column) => (
          <Card
            key={column.name}
            name={column.name}
            kind={draft.value?.columns.find(({ name }) => name === column.name)?.why ?? column.type}
            origin="unused"
          >
            <Body figures={figuresOf(column)} isTime={column.type === "time"} />
          </Card>
        ))}
      </section>
    </>
  );
}
