// The left half of the page: the two editors, with the history and the label that they share.
import { chooseLabel, infer, label } from "../editing.js";
import { problem, profile } from "../results.js";
import { EDITORS, editor } from "../state.js";
import { data, redo, redoable, undo, undoable } from "../work.js";
import { Controls } from "./controls.js";
import { Editor, showError } from "./editor.js";
import { reworded } from "./messages.js";
import { Action, once, Tabs } from "./widgets.js";

function LabelMenu() {
  const columns = profile.value?.columns.map(({ name }) => name) ?? [];
  const chosen = label.value;
  const choose = (menu: HTMLSelectElement) => {
    chooseLabel(menu.value || undefined);
    // The menu shows the label that the pipeline has, which is the old one if the change was refused.
    menu.value = label.peek() ?? "";
  };
  return (
    <label title="The column to predict. It is kept out of the features.">
      Label{" "}
      <select value={chosen ?? ""} onChange={({ currentTarget }) => choose(currentTarget)}>
        <option value="">none</option>
        {[...new Set([...columns, ...(chosen === undefined ? [] : [chosen])])].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Complaint() {
  const found = problem.value;
  if (!found) return null;
  const isInText = found.code === "spec" && found.line !== undefined;
  // Controls shows no lines, so there the error is placed by its path alone.
  const message = isInText && editor.value === "Controls" ? found.message.replace(/^line \d+, column \d+: /, "") : found.message;
  return (
    <p class="message error" role="alert">
      {reworded(message)}{" "}
      {(isInText || found.report?.violations.some(({ rule }) => rule === "column")) && (
        <button type="button" class="link" onClick={showError}>
          Show in the text
        </button>
      )}
    </p>
  );
}

export function Pipeline() {
  return (
    <section class="pipeline" aria-label="Pipeline">
      <div class="toolbar">
        <Tabs label="Edit the pipeline with" names={EDITORS} current={editor} />
        <div class="picker">
          <Action idle={!undoable.value} title={undoable.value && `Undo ${undoable.value}`} onPress={undo}>
            Undo
          </Action>
          <Action idle={!redoable.value} title={redoable.value && `Redo ${redoable.value}`} onPress={redo}>
            Redo
          </Action>
          {data.value && <LabelMenu />}
          {data.value && (
            <button type="button" title="Draft a new pipeline from the data" onClick={once(() => infer())}>
              Infer
            </button>
          )}
        </div>
      </div>
      <div role="tabpanel" aria-label="Text" hidden={editor.value !== "Text"}>
        <Editor />
      </div>
      {editor.value === "Controls" && (
        <div role="tabpanel" aria-label="Controls">
          <Controls />
        </div>
      )}
      <Complaint />
    </section>
  );
}
