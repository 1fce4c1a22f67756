import { signal, useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { JSONSchema } from "vscode-json-languageservice";
import { freshName, goingWith, remove, spec } from "../editing.js";
import { listed } from "../format.js";
import { type Definition, inline, nameIn, sourceAt, withListed, withoutListed, withValue } from "../pipeline-text.js";
import { keysOf } from "../schema.js";
import { selected } from "../state.js";
import { text, write } from "../work.js";
import { Check, Parameters } from "./fields.js";
import { once } from "./widgets.js";

/** The operators that one press can add, with parameters to start from. Any other can be typed. */
const RECIPES: Record<string, object> = {
  standardize: {},
  rescale: {},
  log1p: {},
  clip: { min: 0 },
  impute: {},
  bucketize: {},
  lookup: { oov_buckets: 1 },
  hash: { buckets: 100 },
  one_hot: {},
};

const recipe = (op: string, input: unknown) => inline({ op, input, ...RECIPES[op] });

/** Each feature's definition under each op that it has had, so that switching back brings its parameters back. */
const earlier = new Map<string, string>();

function Operator({ name, definition }: { name: string; definition: Definition }) {
  const path = ["features", name];
  const keyOf = (op: unknown) => JSON.stringify([name, definition.input, op]);
  const change = (op: string) => {
    earlier.set(keyOf(definition.op), sourceAt(text.value, path));
    write(`the change of ${name}'s op`, withValue(text.value, path, earlier.get(keyOf(op)) ?? recipe(op, definition.input)), true);
  };
  // The feature's own first op stays in the menu, even if no recipe has it.
  const others = [...earlier.keys()].map((key) => JSON.parse(key)).filter(([feature]) => feature === name);
  return (
    <label class="field">
      <span>op</span>
      <select value={definition.op} onChange={({ currentTarget }) => change(currentTarget.value)}>
        {[...new Set([...Object.keys(RECIPES), ...others.map(([, , op]) => op), definition.op])].map((op) => (
          <option key={op}>{op}</option>
        ))}
      </select>
    </label>
  );
}

const opToAdd = signal("standardize");

function Uses({ name }: { name: string }) {
  const concats = Object.entries(spec.value?.features ?? {}).filter(([other, feature]) => other !== name && feature?.op === "concat");
  const lists = [
    ...concats.map(([other, { inputs }]) => ({ label: `part of ${other}`, path: ["features", other, "inputs"], items: inputs })),
    { label: "an output", path: ["outputs"], items: spec.value?.outputs },
  ];
  const setListed = (path: string[], isListed: boolean) => {
    write(
      `the change in where ${name} is used`,
      isListed ? withListed(text.value, path, name) : withoutListed(text.value, path, new Set([name])),
    );
  };
  const add = () => {
    const fresh = freshName(`${name}_${opToAdd.value}`);
    write(`adding ${fresh}`, withValue(text.value, ["features", fresh], recipe(opToAdd.value, name)));
    selected.value = fresh;
  };
  return (
    <fieldset>
      <legend>use</legend>
      {lists.map(({ label, path, items }) => (
        <Check
          key={label}
          label={label}
          checked={Array.isArray(items) && items.map(nameIn).includes(name)}
          onChange={(checked) => setListed(path, checked)}
        />
      ))}
      <div class="field">
        <span>add a feature</span>
        <div class="picker">
          <select aria-label="add a feature" value={opToAdd.value} onChange={({ currentTarget }) => (opToAdd.value = currentTarget.value)}>
            {Object.keys(RECIPES).map((op) => (
              <option key={op}>{op}</option>
            ))}
          </select>
          <button type="button" onClick={once(add)}>
            Add
          </button>
        </div>
      </div>
    </fieldset>
  );
}

function Node({ name, section, definition }: { name: string; section: "inputs" | "features"; definition: Definition }) {
  const keys = useSignal<[string, JSONSchema][]>([]);
  const { op, type } = definition;
  useEffect(() => {
    keysOf(section, { op, type }).then((found) => (keys.value = found));
  }, [section, op, type, keys]);
  const dependents = goingWith(name);
  return (
    <>
      {typeof definition.input === "string" && <Operator name={name} definition={definition} />}
      <Parameters path={[section, name]} keys={keys.value} />
      <Uses name={name} />
      <button type="button" onClick={once(() => remove(name))}>
        Remove {name}
      </button>
      {dependents.length > 0 && <small>That also removes what is made from it: {listed(dependents)}.</small>}
    </>
  );
}

/** The menu changes only with the names, which an edit of a parameter leaves alone. */
function NodeMenu({ name, groups }: { name: string; groups: Record<string, string[]> }) {
  const options = useMemo(
    () =>
      Object.entries(groups).map(([group, members]) => (
        <optgroup key={group} label={group}>
          {members.map((member) => (
            <option key={member} value={member}>
              {member}
            </option>
          ))}
        </optgroup>
      )),
    [JSON.stringify(groups)],
  );
  return (
    <label class="field">
      <strong>Edit</strong>
      <select value={name} data-resume onChange={({ currentTarget }) => (selected.value = currentTarget.value)}>
        {name === "" && <option value="">Choose an input or a feature</option>}
        {options}
      </select>
    </label>
  );
}

export function Controls() {
  const inputs = Object.keys(spec.value?.inputs ?? {});
  const features = Object.keys(spec.value?.features ?? {});
  if (inputs.length === 0) return <p class="empty">The controls need a pipeline that is valid JSON and has an input.</p>;
  // After a removal nothing takes the removed node's place, so a second press can remove no other.
  const wanted = selected.value ?? features[0] ?? inputs[0] ?? "";
  const section = features.includes(wanted) ? "features" : "inputs";
  const definition = section === "features" || inputs.includes(wanted) ? spec.value?.[section]?.[wanted] : undefined;
  return (
    <div class="controls">
      <NodeMenu name={definition ? wanted : ""} groups={{ Inputs: inputs, Features: features }} />
      {definition && <Node key={wanted} name={wanted} section={section} definition={definition} />}
    </div>
  );
}
