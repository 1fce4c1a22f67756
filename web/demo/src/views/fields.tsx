// A field for each parameter of an input or a feature, as the JSON Schema describes it.
import { useSignal } from "@preact/signals";
import type { JSONPath } from "jsonc-parser";
import { useId, useMemo } from "preact/hooks";
import type { JSONSchema } from "vscode-json-languageservice";
import { nodeAt, parsed, sourceAt, withValue } from "../pipeline-text.js";
import { analysis } from "../results.js";
import { text, write } from "../work.js";

function set(path: JSONPath, json: string | undefined, isTyping = false): void {
  write(`the change of ${path.slice(1).join(".")}`, withValue(text.value, path, json), isTyping);
}

/** What is typed is taken as JSON if it is that, and else as a string. */
const jsonOf = (entry: string) => (parsed(entry) === undefined ? JSON.stringify(entry) : entry);

/** Returns the JSON that a field's text stands for, or undefined while it is a list that is not yet closed. A list needs no brackets. */
function entryAsJSON(entry: string, schema: JSONSchema): string | undefined {
  if (schema.type === "string") return JSON.stringify(entry);
  if (/^\s*[[{]/.test(entry)) return parsed(entry) === undefined ? undefined : entry;
  const types = [schema, ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap((choice) => (choice as JSONSchema).type ?? []);
  const isOnlyList = types.length > 0 && types.every((type) => type === "array");
  if (!isOnlyList && !(types.includes("array") && entry.includes(","))) return jsonOf(entry);
  if (parsed(`[${entry}]`) !== undefined) return `[${entry}]`;
  const items = entry.split(",").map((item) => item.trim());
  return `[${items.filter(Boolean).map(jsonOf).join(", ")}]`;
}

/** A control for one key. What was learned for it stands greyed in its field. */
function Field({ path, schema, learned }: { path: JSONPath; schema: JSONSchema; learned: string }) {
  const json = sourceAt(text.value, path);
  const typed = useSignal<string | undefined>(undefined);
  const id = useId();
  const value = parsed<string & boolean>(json);
  const fallback = learned || (schema.default === undefined ? "" : String(schema.default));
  const isText = schema.type === "string";
  const key = String(path.at(-1));
  if (schema.type === "boolean") {
    const change = (checked: boolean) => set(path, checked === Boolean(schema.default) ? undefined : String(checked));
    return <Check label={key} about={schema.description} checked={value ?? schema.default ?? false} onChange={change} />;
  }
  const type = (entry: string) => {
    typed.value = entry;
    const meant = entryAsJSON(entry, schema);
    if (entry === "") set(path, undefined, true);
    else if (meant !== undefined) set(path, meant, true);
  };
  return (
    <label class="field" for={id}>
      <span>{key}</span>
      {schema.enum ? (
        <select
          id={id}
          value={value ?? ""}
          onChange={({ currentTarget }) => set(path, currentTarget.value ? JSON.stringify(currentTarget.value) : undefined)}
        >
          <option value="">{fallback && `${fallback} (default)`}</option>
          {schema.enum.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          id={id}
          value={typed.value ?? (isText ? (value ?? "") : json.replace(/\s*\n\s*/g, " "))}
          placeholder={fallback}
          spellcheck={false}
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onBlur={() => (typed.value = undefined)}
        />
      )}
      {schema.description && <small>{schema.description}</small>}
    </label>
  );
}

export function Check(props: { label: string; about?: string | undefined; checked: boolean; onChange(checked: boolean): void }) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <input type="checkbox" checked={props.checked} onChange={({ currentTarget }) => props.onChange(currentTarget.checked)} />
      {props.about && <small>{props.about}</small>}
    </label>
  );
}

function Fields({ path, keys }: { path: JSONPath; keys: [string, JSONSchema | boolean][] }) {
  const fitted = analysis.value?.fitted ?? "";
  const schemas = keys.flatMap(([key, schema]) =>
    typeof schema === "object" && key !== "op" ? [{ key, schema, at: [...path, key] }] : [],
  );
  return (
    <>
      {schemas.map(
        ({ key, schema, at }) =>
          schema.properties === undefined && <Field key={key} path={at} schema={schema} learned={sourceAt(fitted, at).slice(0, 200)} />,
      )}
      {schemas.map(
        ({ key, schema, at }) =>
          Object.keys(schema.properties ?? {}).length > 0 && (
            <fieldset key={key}>
              <legend>{key}</legend>
              <Fields path={at} keys={Object.entries(schema.properties ?? {})} />
            </fieldset>
          ),
      )}
    </>
  );
}

/** Shows the keys that most pipelines need and those that are set, and folds the others away. */
export function Parameters({ path, keys }: { path: JSONPath; keys: [string, JSONSchema][] }) {
  // The split is made once, so that a field does not move while it is typed in.
  const isPlain = useMemo(() => {
    const leading = keys
      .map(([key]) => key)
      .filter((key) => !["op", "description"].includes(key))
      .slice(0, path[0] === "inputs" ? 1 : 2);
    const present = nodeAt(text.value, path)?.children?.map(({ children }) => children?.[0]?.value) ?? [];
    const plain = new Set([...leading, ...present, "op", "fit", "required", "default", "min", "max", "std", "offset"]);
    return ([key]: [string, JSONSchema]) => plain.has(key);
  }, [keys]);
  return (
    <>
      <Fields path={path} keys={keys.filter(isPlain)} />
      <details>
        <summary>More parameters</summary>
        <Fields path={path} keys={keys.filter((key) => !isPlain(key))} />
      </details>
    </>
  );
}
