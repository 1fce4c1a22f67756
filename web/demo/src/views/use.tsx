import { useSignal } from "@preact/signals";
import { downloadFeatures, downloadPipeline } from "../downloads.js";
import { whole } from "../format.js";
import type { Analysis } from "../model.js";
import { problem } from "../results.js";
import { edits, firstValid, followed, picked } from "../row.js";
import { requestOf, SNIPPETS } from "../snippets.js";
import { data } from "../work.js";
import { Action, Tabs } from "./widgets.js";

const LANGUAGES = Object.keys(SNIPPETS) as (keyof typeof SNIPPETS)[];

/** Returns the row for the code: the one that is followed if it is valid, and else the file's first valid one. */
function exampleRow(analysis: Analysis) {
  const own = followed.trace.value;
  const isOwnValid = own?.report.ok && !followed.sheet.value?.rows[0]?.malformed;
  if (isOwnValid) {
    return { trace: own, about: edits.value.size > 0 || !data.value ? "the row of the Row tab" : `row ${whole(picked.value)}` };
  }
  if (analysis.firstValid < 0) return { trace: undefined, about: "a row for you to fill in" };
  const isSettled = own !== undefined || followed.trace.outcome.value?.problem || followed.sheet.value?.rows.length === 0;
  return isSettled && firstValid.trace.value ? { trace: firstValid.trace.value, about: `row ${whole(analysis.firstValid)}` } : undefined;
}

export function Use({ analysis }: { analysis: Analysis }) {
  const language = useSignal<keyof typeof SNIPPETS>("JavaScript");
  const copied = useSignal("");
  const { description, learned } = analysis;
  const row = exampleRow(analysis);
  const code = row && SNIPPETS[language.value](description, requestOf(description, row.trace));
  const copy = async () => {
    await navigator.clipboard.writeText(code ?? "");
    copied.value = code ?? "";
  };
  const isBroken = problem.value !== undefined;
  return (
    <>
      {!description.fitted && (
        <p class="message warning">The pipeline has yet to learn its parameters. Open data to fit it before you serve it.</p>
      )}
      <div class="downloads">
        <div>
          <Action class="primary" idle={isBroken} onPress={downloadPipeline}>
            Download pipeline.json
          </Action>
          <p class="legend">
            {learned && `The pipeline with all that it learns from every row of ${data.value?.name}. `}It is the only file that serving
            needs.
          </p>
        </div>
        <div>
          <Action idle={isBroken || !data.value} onPress={downloadFeatures}>
            Download features.csv
          </Action>
          <p class="legend">The outputs of every valid row, with a named column for each slot.</p>
        </div>
      </div>
      <div class="snippet">
        <div class="toolbar">
          <Tabs label="Language" names={LANGUAGES} current={language} />
          <span class="legend">{language.value !== "Worker" && row && `It transforms ${row.about}.`}</span>
          <Action idle={!code} onPress={copy}>
            {copied.value === code ? "Copied" : "Copy"}
          </Action>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
        {code && <pre tabIndex={0}>{code}</pre>}
      </div>
    </>
  );
}
