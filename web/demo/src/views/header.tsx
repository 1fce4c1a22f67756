import { signal } from "@preact/signals";
import { openFiles } from "../files.js";
import { isExample } from "../served.js";
import { editor, view } from "../state.js";
import { canKeepData, forget, isUnstored, keepData, kept } from "../stored.js";
import { data, work } from "../work.js";
import { FileButton, once } from "./widgets.js";

function Storage() {
  const file = data.value;
  return (
    <div class="picker storage">
      {isUnstored.value && <span class="badge warning">Not kept for a reload</span>}
      {canKeepData && file && !file.url && (
        <label title="Your pipeline is always kept in this browser. Your data is kept only if you tick this.">
          <input
            type="checkbox"
            checked={kept.value?.contents === file.contents}
            onChange={({ currentTarget }) => keepData(currentTarget.checked)}
          />{" "}
          Keep this data for a reload
        </label>
      )}
      <button type="button" class="link" title="Remove the pipeline and any data that this browser has stored" onClick={once(forget)}>
        Forget everything
      </button>
    </div>
  );
}

export function Header() {
  const { awaited, pipelineName } = work.value;
  const name = data.value?.name ?? (awaited ? `${awaited.name} (not open)` : "No data");
  return (
    <header class="top">
      <h1>
        skewless <span>preview</span>
      </h1>
      <p class="files" title={name}>
        <strong>{name}</strong>
        {isExample(data.value) && ", a generated example"}
        {pipelineName && ` with ${pipelineName}`}
      </p>
      <Storage />
      <FileButton label="Open files" onFiles={openFiles} />
    </header>
  );
}

const introduces = signal(true);

export function Introduction() {
  if (!introduces.value) return null;
  const showEditor = () => {
    editor.value = "Controls";
    document.querySelector<HTMLElement>(".pipeline [role=tab]:last-child")?.focus();
  };
  return (
    <section class="introduction" aria-label="About this page">
      <p>
        <strong>See what a pipeline makes of your data, from raw columns to a prediction, without the data leaving this machine.</strong>
      </p>
      <ol>
        <li>
          Drop in a file, or{" "}
          <button type="button" class="link" onClick={showEditor}>
            edit the pipeline
          </button>
          : the charts follow.
        </li>
        <li>
          <span class="key baseline">Grey</span> is an input, and <span class="key feature">green</span> a feature made from it.
        </li>
        <li>
          Download the result on the{" "}
          <button type="button" class="link" onClick={() => (view.value = "Use")}>
            Use tab
          </button>
          .
        </li>
      </ol>
      <button type="button" class="link" onClick={() => (introduces.value = false)}>
        Hide
      </button>
    </section>
  );
}
