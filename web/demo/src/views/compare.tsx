import type { Difference } from "../../../../js/src/index.js";
import { openOther } from "../files.js";
import { count, short, whole } from "../format.js";
import { analysis, difference, isOld } from "../results.js";
import { commit, work } from "../work.js";
import { reworded } from "./messages.js";
import { Action, FileButton } from "./widgets.js";

const AUDIENCES = { callers: "For callers", model: "For the model" };

function Movements({ found }: { found: Difference }) {
  const { rows = 0, newlyInvalid = 0, newlyValid = 0, outputs = [] } = found;
  return (
    <>
      <h3>In {count(rows, "row")}</h3>
      {newlyInvalid > 0 && <p class="message error">Only this pipeline refuses {count(newlyInvalid, "row")}.</p>}
      {newlyValid > 0 && <p class="message info">Only this pipeline accepts {count(newlyValid, "row")}.</p>}
      <div class="sheet">
        <table aria-label="How far each output moves">
          <thead>
            <tr>
              {["output", "rows that change", "mean move", "largest move"].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {outputs.map(({ name, rows: compared, changedRows, mean, largest, largestSlot }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td class={changedRows > 0 ? "warning" : ""}>
                  {whole(changedRows)} of {whole(compared)}
                </td>
                <td>{short(mean)}</td>
                <td>
                  {short(largest)} <small>{largestSlot}</small>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

function Verdict({ found }: { found: Difference }) {
  if (found.slotsChanged) {
    return <p class="message error">The slots changed: a model that was trained on the old ones would misread them.</p>;
  }
  if (found.changes.length === 0) return <p class="message fine">Nothing changed.</p>;
  return <p class="message info">Every output keeps its slots.</p>;
}

function Outcome() {
  const outcome = difference.outcome.value;
  if (outcome?.problem) return <p class="message error">{reworded(outcome.problem.message)}</p>;
  if (!outcome) {
    return (
      <p class="empty">
        <button type="button" onClick={() => difference.request()}>
          Compare
        </button>
      </p>
    );
  }
  const found = outcome.value;
  return (
    <>
      <Verdict found={found} />
      {Object.entries(AUDIENCES).map(([audience, heading]) => {
        const changes = found.changes.filter(({ concerns }) => concerns === audience);
        return (
          changes.length > 0 && (
            <section key={audience}>
              <h3>{heading}</h3>
              <ul class="changes">
                {changes.map(({ message }) => (
                  <li key={message}>{message}</li>
                ))}
              </ul>
            </section>
          )
        );
      })}
      {found.rows !== undefined && <Movements found={found} />}
    </>
  );
}

export function Compare() {
  const { other } = work.value;
  const shown = analysis.value;
  const isFinal = shown !== undefined && !isOld.value && !shown.modelProblem && (shown.complete || !shown.learned);
  const pin = () => commit("pinning this version", { other: { name: "the pinned version", text: shown?.fitted ?? "" } });
  const choices = (
    <div class="picker">
      <FileButton label="Choose an older pipeline" onFiles={([file]) => file && openOther(file)} />
      <Action idle={!isFinal} title="Keep the pipeline as it is now, and compare later edits with it" onPress={pin}>
        Pin this version
      </Action>
    </div>
  );
  if (!other) {
    return (
      <div class="empty">
        <p>See what would change if this pipeline replaced another: for callers, for the model, and in the open data.</p>
        {choices}
      </div>
    );
  }
  return (
    <>
      <div class="toolbar">
        <p class="legend">
          From <strong>{other.name}</strong> to the pipeline in the editor
        </p>
        {choices}
      </div>
      <Outcome />
    </>
  );
}
