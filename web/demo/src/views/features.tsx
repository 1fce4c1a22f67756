import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { ColumnSummary, Description, NodeInfo, Plan } from "../../../../js/src/index.js";
import { label } from "../editing.js";
import { count, day, listed, percent, short, typeOf, whole } from "../format.js";
import { lanesOf } from "../lanes.js";
import type { Analysis, Feature, Figures, Input } from "../model.js";
import { columnFinder } from "../names.js";
import { modelNodesOf } from "../pipeline-text.js";
import { glance, inference, profile, sample, analysis as shownAnalysis } from "../results.js";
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
const draftScope = computed(() => work.value.draft);
const draft = computed(() => (draftScope.value && draftScope.value === inference.value?.scope ? inference.value.value : undefined));

function Warnings({ analysis }: { analysis: Analysis }) {
  const { report, notes, description, modelProblem } = analysis;
  const invalid = report?.invalidRows ?? 0;
  const joins = new Set(description.features.filter(({ op }) => op === "concat").map(({ name }) => name));
  const leaking = description.outputs.filter(({ from, training }) => training && joins.has(from)).map(({ name }) => name);
  const caveat = (isOfSample: boolean) => (isOfSample ? `In the first ${count(sample.value?.rows ?? 0, "row")}: ` : "");
  const worded = ({ name, message }: { name: string; message: string }) =>
    name === "" || message.includes(JSON.stringify(name)) ? message : `${name}: ${message}`;
  // The Data tab has the rules that are warnings, which a fit notes too.
  const fitNotes = notes.filter(({ message }) => !report?.violations.some((violation) => message.includes(violation.message)));
  const messages = [
    ...(draft.value?.notes ?? []).map((note) => caveat(draftScope.value === "sample") + worded(note)),
    ...fitNotes.map((note) => caveat(!shownAnalysis.value?.complete) + worded(note)),
  ];
  const shown = messages.map((message) => <Note key={message} message={message} />);
  return (
    <>
      {modelProblem && (
        <p class="message warning">The model no longer fits these features, so they are shown without it. Undo, or train a new one.</p>
      )}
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
          The label, {label.value}, is a part of {listed(leaking)}. A model would learn from its own answer, and serving would have no{" "}
          {leaking[0]}.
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

const figuresOf = (column: ColumnSummary): Figures => ({ ...column, count: column.count + column.missing });

/** What the cards need to know of an analysis, by name. */
interface Lookups {
  description: Description;
  figures: Map<string, Figures>;
  lanes: Map<string, { input: Input; features: Feature[] }>;
  combined: Feature[];
}

const lookups = new WeakMap<Analysis, Lookups>();

function lookupsOf(analysis: Analysis): Lookups {
  if (!lookups.has(analysis)) {
    const { description } = analysis;
    const { lanes, combined } = lanesOf(description);
    const figures = new Map(analysis.figures.map((node) => [node.name, node]));
    lookups.set(analysis, { description, figures, combined, lanes: new Map(lanes.map((lane) => [lane.input.name, lane])) });
  }
  return lookups.get(analysis) as Lookups;
}

const badges = computed(() => {
  const badgeOf = ({ outputs, status }: Plan["nodes"][number]) => (outputs.length > 0 ? "output" : status === "skipped" && "skipped");
  return new Map(shownAnalysis.value?.plan.nodes.map((node) => [node.name, badgeOf(node) || undefined]));
});

const columns = computed(() => new Map(profile.value?.columns.map((column) => [column.name, column])));
const findColumn = computed(() => columnFinder([...columns.value.keys()]));

function NodeBody({ node, from, filled }: { node: NodeInfo; from: Lookups; filled?: { part: number; of: number } | undefined }) {
  const figures = from.figures.get(node.name);
  if (figures) return <Body figures={figures} isTime={node.type === "timestamp"} filled={filled} />;
  return <div class="chart blank">{(node.width ?? 0) > 1 ? count(node.width ?? 0, "slot") : "no data"}</div>;
}

function FeatureCard({ feature, from }: { feature: Feature; from: Lookups }) {
  const { name, op } = feature;
  return (
    <Card name={name} kind={`${op} → ${typeOf(feature)}`} origin="feature" badge={badges.value.get(name)}>
      {op === "concat" ? <Parts feature={feature} description={from.description} /> : <NodeBody node={feature} from={from} />}
    </Card>
  );
}

/** The cards of an input and of the features that are made from it alone. */
function Lane({ name }: { name: string }) {
  const from = [glance.value, shownAnalysis.value]
    .flatMap((found) => (found ? [lookupsOf(found)] : []))
    .find(({ lanes }) => lanes.has(name));
  const { input, features = [] } = from?.lanes.get(name) ?? {};
  if (!from || !input) return null;
  const column = columns.value.get(findColumn.value(input.column) ?? "");
  const filled = column && input.default !== undefined ? { part: column.missing, of: profile.value?.rows ?? 0 } : undefined;
  const ofModel = modelNodesOf(features);
  return (
    <>
      <Card
        name={name}
        kind={`${input.training ? "training input" : "input"} · ${typeOf(input)}`}
        origin="input"
        badge={badges.value.get(name)}
      >
        <NodeBody node={input} from={from} filled={filled} />
      </Card>
      {features.map((feature) => !ofModel.includes(feature.name) && <FeatureCard key={feature.name} feature={feature} from={from} />)}
    </>
  );
}

function Unused({ description }: { description: Description }) {
  const used = new Set(description.inputs.map(({ column }) => findColumn.value(column)));
  const unused = [...columns.value.values()].filter(({ name }) => !used.has(name));
  const reasons = new Map(draft.value?.columns.map(({ name, why }) => [name, why]));
  return (
    <>
      {unused.length > 0 && <h3>Columns that the pipeline does not read</h3>}
      <section class="lane">
        {unused.map((column) => (
          <Card key={column.name} name={column.name} kind={reasons.get(column.name) ?? column.type} origin="unused">
            <Body figures={figuresOf(column)} isTime={column.type === "time"} />
          </Card>
        ))}
      </section>
    </>
  );
}

/** A pipeline with no more inputs than this has all its lanes drawn. Those of a wider one are drawn as they come into sight. */
const FEW_LANES = 40;

export function Features({ analysis }: { analysis: Analysis }) {
  const { description } = analysis;
  const from = lookupsOf(analysis);
  const names = [...from.lanes.keys()];
  // The lanes follow the analysis by themselves, so they are made again only if the inputs have changed.
  const lanes = useMemo(
    () =>
      names.map((name) => (
        <Nearby key={name} name={name} isEager={names.length <= FEW_LANES}>
          <Lane name={name} />
        </Nearby>
      )),
    [JSON.stringify(names)],
  );
  const ofModel = new Set(modelNodesOf(description.features));
  const cardsOf = (isWanted: (feature: Feature) => boolean) =>
    from.combined
      .filter((feature) => isWanted(feature) && !ofModel.has(feature.name))
      .map((feature) => <FeatureCard key={feature.name} feature={feature} from={from} />);
  const mixed = cardsOf(({ op }) => op !== "concat");
  return (
    <>
      <Warnings analysis={analysis} />
      <Predictions analysis={analysis} />
      <div class="joined">{cardsOf(({ op }) => op === "concat")}</div>
      {lanes}
      {mixed.length > 0 && <h3>From several inputs</h3>}
      <section class="lane">{mixed}</section>
      <Unused description={description} />
    </>
  );
}
