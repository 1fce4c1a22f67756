// The changes of the pipeline that take more than setting one value: a label, a removal, and a new draft.
import { computed } from "@preact/signals";
import type { InferOptions } from "../../../js/src/index.js";
import { listed } from "./format.js";
import { columnFinder } from "./names.js";
import { dependentsOf, inline, outlineOf, parsed, type Spec, withListed, withoutNodes, withoutUses, withValue } from "./pipeline-text.js";
import { analysis, isOld, profile } from "./results.js";
import { notice, selected } from "./state.js";
import { commit, text, undo, work, write } from "./work.js";

export const spec = computed(() => parsed<Spec>(text.value));

/** The inputs as the text has them, each with the file's column that it reads. */
const inputs = computed(() => {
  const find = columnFinder(profile.value?.columns.map(({ name }) => name) ?? []);
  return Object.entries(spec.value?.inputs ?? {}).map(([name, input]) => {
    const column = String(input?.column ?? name);
    return { name, column: find(column) ?? column, training: input?.training === true };
  });
});

/** The label is no setting of its own: it is whatever the text marks as only in training data. */
export const label = computed(() =>
  work.value.draft === "wanted" ? work.value.choices.label : inputs.value.find(({ training }) => training)?.column,
);

export const UNDO = { label: "Undo", act: undo };

/** The core knows best what each feature is computed from, but it cannot describe a pipeline that has an error. */
const featuresNow = () =>
  analysis.value && !isOld.value && !analysis.value.modelProblem ? analysis.value.description.features : outlineOf(spec.value);

/** Returns the features that would go with a node. */
export const goingWith = (name: string): string[] => dependentsOf([name], featuresNow());

export function remove(name: string): void {
  const names = [name, ...goingWith(name)];
  write(`removing ${name}`, withoutNodes(text.value, names));
  selected.value = name;
  notice.value = { message: `Removed ${listed(names)}.`, offers: [UNDO] };
}

/** The text may be about another file than the open one, which then lacks its label. */
function labelInData(): string | undefined {
  return profile.value?.columns.some(({ name }) => name === label.value) ? label.value : undefined;
}

/** Replaces the text with a new draft. */
export function redraft(choices: InferOptions = {}): void {
  const all = { ...work.value.choices, label: labelInData(), ...choices };
  commit("the new draft", { draft: "wanted", written: false, pipelineName: undefined, choices: all });
  selected.value = undefined;
}

/** Asks for a new draft. What the user wrote is replaced only if they agree. */
export function infer(choices: InferOptions = {}): void {
  const offers = [
    { label: "Replace my pipeline", act: () => redraft(choices) },
    { label: "Keep mine", act: () => {} },
  ];
  if (work.value.written) notice.value = { message: "A new draft would replace the pipeline that you wrote.", offers };
  else redraft(choices);
}

const LABEL_TYPES: Record<string, string> = { number: "float64", bool: "bool", time: "timestamp" };

/** Makes a column the label, or none. A draft is drafted again, and any other text is edited in place. */
export function chooseLabel(column: string | undefined): void {
  const { written, draft } = work.value;
  if (!written && draft) {
    redraft({ label: column });
    return;
  }
  if (!spec.value?.inputs) {
    notice.value = { message: "The label can be changed once the pipeline is valid JSON and has inputs." };
    return;
  }
  const former = inputs.value.find(({ training }) => training)?.name;
  const gone = former === undefined ? [] : [former, ...goingWith(former)];
  let edited = withoutNodes(text.value, gone);
  if (column !== undefined) {
    const known = inputs.value.find((input) => input.column === column)?.name;
    const name = known ?? freshName(column.replace(/[^\p{L}\p{N}]+/gu, "_"));
    const features = known === undefined ? [] : goingWith(known).filter((feature) => !gone.includes(feature));
    gone.push(...features);
    edited = withoutUses(withoutNodes(edited, features), [name]);
    if (known === undefined) {
      const type = LABEL_TYPES[profile.value?.columns.find((summary) => summary.name === column)?.type ?? ""] ?? "string";
      edited = withValue(edited, ["inputs", name], inline({ type, column: name === column ? undefined : column }));
    }
    edited = withListed(withValue(edited, ["inputs", name, "training"], "true"), ["outputs"], name);
  }
  write("the change of label", edited);
  if (gone.length > 0) notice.value = { message: `The label is now ${column ?? "none"}. That removed ${listed(gone)}.`, offers: [UNDO] };
}

/** Returns a name that no input or feature has. */
export function freshName(wanted: string): string {
  const isTaken = (name: string) => Object.hasOwn(spec.value?.inputs ?? {}, name) || Object.hasOwn(spec.value?.features ?? {}, name);
  let name = wanted;
  for (let n = 2; isTaken(name); n++) name = `${wanted}_${n}`;
  return name;
}
