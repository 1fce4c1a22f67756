import type { NodeInfo, Violation } from "../../../../js/src/index.js";
import { count, typeOf, valuesText, valueText, whole } from "../format.js";
import { lanesOf } from "../lanes.js";
import type { Analysis, Feature, Input, Output, TracedNode, TracedValue } from "../model.js";
import { columnFinder, culpritsOf } from "../names.js";
import { modelNodesOf, parsed } from "../pipeline-text.js";
import { edits, followed, pick, picked, trace } from "../row.js";
import { data } from "../work.js";
import { reworded } from "./messages.js";
import { Prediction } from "./model.js";
import { Action } from "./widgets.js";

/** Up to this width, an output's slots that are 0 are listed too. */
const MOST_SLOTS = 40;

export function RowPicker() {
  if (!data.value) return <p class="legend">The Row tab's form gives the values.</p>;
  const follow = (field: HTMLInputElement) => {
    if (field.value !== "" && field.validity.valid) pick(field.valueAsNumber);
  };
  return (
    <div class="picker">
      <label>
        Follow row{" "}
        <input
          type="number"
          min={0}
          max={2 ** 30}
          data-resume
          defaultValue={picked.value}
          key={data.value.id}
          onInput={({ currentTarget }) => follow(currentTarget)}
          onBlur={({ currentTarget }) => (currentTarget.value = String(picked.value))}
        />
      </label>
      <Action idle={edits.value.size === 0} title="Bring back the values that the file has" onPress={() => pick(picked.value)}>
        Reset the row
      </Action>
    </div>
  );
}

/** Returns why the followed row gives no outputs, in the core's words. It is empty for a valid row. */
export function refusalsOf(analysis: Analysis): string[] {
  const sheet = followed.sheet.outcome.value;
  if (sheet?.problem) return [sheet.problem.message];
  const [row] = sheet?.value.rows ?? [];
  if (sheet && !row) return [`There is no row ${whole(picked.value)}. The file has ${count(sheet.value.total, "row")}, counted from 0.`];
  const { text, found, expected } = row?.malformed ?? {};
  if (found && edits.value.size === 0) return [`Line ${row?.line} has ${found}, expected ${reworded(expected ?? "")}:\n${text}`];
  if (trace.value?.problem) return [trace.value.problem.message];
  return errorsOfRow().map(({ column, message }) => {
    const sources = culpritsOf(column, analysis.description.inputs, analysis.plan).filter((input) => input.column !== column);
    const cause = sources.length === 1 ? ` It is made from ${JSON.stringify(sources[0]?.column)}.` : "";
    return reworded(message.replace(/^(row 0|line \d+): /, "").replace(/[^.?]$/, "$&.")) + cause;
  });
}

/** The rules that the followed row breaks. A malformed row has no cells to blame. */
function violationsOfRow(): Violation[] {
  const isMalformed = followed.sheet.value?.rows[0]?.malformed !== undefined && edits.value.size === 0;
  return isMalformed ? [] : (trace.value?.value?.report.violations ?? []);
}

export const errorsOfRow = () => violationsOfRow().filter(({ severity }) => severity === "error");

export function Refusals({ messages }: { messages: string[] }) {
  return (
    <>
      {messages.map((message) => (
        <p key={message} class="message error">
          {message}
        </p>
      ))}
    </>
  );
}

/** Returns a function that gives the text of each input's field: what was typed, or else the file's cell. */
function fieldTexts(traced: ReadonlyMap<string, TracedNode>): (input: Input) => string {
  const { columns = [], rows = [] } = followed.sheet.value ?? {};
  const cells = new Map(columns.map((column, j) => [column, rows[0]?.cells[j]]));
  const find = columnFinder(columns);
  return ({ name, column }) => {
    const typed = edits.value.get(column);
    if (typed !== undefined || !data.value) return typed ?? "";
    if (cells.has(column) || !/\.|\[\]/.test(column)) return cells.get(find(column) ?? column) ?? "";
    // The file has the object that holds this path. The core has found the value in it.
    const json = traced.get(name)?.json ?? "null";
    const value = parsed(json);
    return typeof value === "string" || value === null ? (value ?? "") : json;
  };
}

function Entry(props: { input: Input; at: number; text: string; broken: Violation[]; common: unknown[] }) {
  const { input, at, text, broken, common } = props;
  const absent = input.required ? "required" : "missing";
  const type = (typed: string) => {
    edits.value = new Map(edits.value).set(input.column, typed);
  };
  return (
    <div class="entry">
      <label>
        <span>
          <strong>{input.column}</strong> <small>{typeOf(input)}</small>
        </span>
        <input
          value={text}
          placeholder={input.default === undefined ? absent : `default ${JSON.stringify(input.default)}`}
          list={`values-${at}`}
          spellcheck={false}
          aria-invalid={broken.some(({ severity }) => severity === "error")}
          onInput={({ currentTarget }) => type(currentTarget.value)}
        />
      </label>
      <datalist id={`values-${at}`}>
        {common.map((value) => (
          <option key={value} value={String(value)} />
        ))}
      </datalist>
      {broken.map(({ column, rule, severity, examples: [example] }) => (
        <small key={column + rule + severity} class={severity}>
          {column === input.column || column === input.name ? `Expected ${example?.expected}` : `This makes ${column} ${example?.found}`}
        </small>
      ))}
    </div>
  );
}

function Slots({ output, node }: { output: Output; node: TracedNode }) {
  const bySlot = new Map(node.values.map((value) => [value.slot, value]));
  const listsZeros = node.width !== undefined && node.width <= MOST_SLOTS;
  const rows: TracedValue[] = listsZeros
    ? (output.slots ?? []).map((name, slot) => ({ text: "0", ...bySlot.get(slot), name, slot }))
    : node.values;
  return (
    <table class="slots" aria-label={`Output ${output.name}`}>
      <caption>
        <strong>{output.name}</strong> <small>output · {typeOf(output)}</small>
      </caption>
      <tbody>
        {rows.map((value, at) => (
          <tr key={at} class={value.text === "0" && listsZeros ? "zero" : ""}>
            <td>{value.slot ?? at}</td>
            <th scope="row">{value.name ?? output.name}</th>
            <td>{valueText(value)}</td>
          </tr>
        ))}
      </tbody>
      {!listsZeros && (node.width ?? node.total) > rows.length && (
        <tfoot>
          <tr>
            <td colSpan={3}>
              {node.total > rows.length
                ? `and ${whole(node.total - rows.length)} more`
                : `and 0 in ${count((node.width ?? 0) - rows.length, "other slot")}`}
            </td>
          </tr>
        </tfoot>
      )}
    </table>
  );
}

export function Row({ analysis }: { analysis: Analysis }) {
  const { description, plan } = analysis;
  const { lanes, combined } = lanesOf(description);
  const refusals = refusalsOf(analysis);
  const hasValues = refusals.length === 0 || errorsOfRow().length > 0;
  const traced = new Map((hasValues ? trace.value?.value?.nodes : [])?.map((node) => [node.name, node]));
  const textOfField = fieldTexts(traced);
  const figures = new Map(analysis.figures.map((node) => [node.name, node]));
  const blamed = violationsOfRow().map((violation) => ({ violation, inputs: culpritsOf(violation.column, description.inputs, plan) }));
  // A violation of a feature that is made from many inputs is the fault of no one field.
  const brokenBy = (input: Input) =>
    blamed.filter(({ inputs }) => inputs.length < 4 && inputs.includes(input)).map(({ violation }) => violation);
  const commonOf = (input: Input) => (input.list ? [] : (figures.get(input.name)?.frequent?.map(({ value }) => value) ?? []));
  const ofModel = modelNodesOf(description.features);
  const textOf = ({ name, list }: NodeInfo) => (traced.has(name) ? valuesText(traced.get(name) as TracedNode, list) : "–");
  /** A step that does not take the value before it names what it takes. */
  const opOf = ({ op, inputs }: Feature, before: string | undefined) => (inputs.join() === before ? op : `${op} of ${inputs.join(", ")}`);
  const steps = (features: Feature[], input?: string) => (
    <ol class="steps">
      {features.map((feature, at) => (
        <li key={feature.name}>
          <small>
            {feature.name} · {opOf(feature, features[at - 1]?.name ?? input)}
          </small>
          <code>{textOf(feature)}</code>
        </li>
      ))}
    </ol>
  );
  return (
    <>
      <div class="toolbar">
        <RowPicker />
        <p class="legend">Change a value to try a row of your own.</p>
      </div>
      <div class="row-view">
        <form aria-label="One row" onSubmit={(event) => event.preventDefault()}>
          {lanes.map(({ input, features }, at) => (
            <div class="flow" key={input.name}>
              <Entry input={input} at={at} text={textOfField(input)} broken={brokenBy(input)} common={commonOf(input)} />
              {steps(features, input.name)}
            </div>
          ))}
          {steps(combined.filter(({ name, op }) => op !== "concat" && !ofModel.includes(name)))}
        </form>
        <div>
          <div aria-live="polite">
            <Refusals messages={refusals} />
            {refusals.length === 0 && <Prediction description={description} traced={traced} />}
          </div>
          {refusals.length === 0 &&
            description.outputs.map(
              (output) =>
                traced.has(output.from) && <Slots key={output.name} output={output} node={traced.get(output.from) as TracedNode} />,
            )}
        </div>
      </div>
    </>
  );
}
