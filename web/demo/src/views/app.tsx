import { signal } from "@preact/signals";
import { infer } from "../editing.js";
import { openFiles, readAgain } from "../files.js";
import { count, whole } from "../format.js";
import { analysis, analyzeAll, drift, inference, isLarge, isOld, isProvisional, problem, profile, sample } from "../results.js";
import { notice, rejected, VIEWS, view } from "../state.js";
import { amend, data, work } from "../work.js";
import { tasks } from "../workers.js";
import { Compare } from "./compare.js";
import { Data } from "./data.js";
import { Drift } from "./drift.js";
import { Features } from "./features.js";
import { Graph } from "./graph.js";
import { Header, Introduction } from "./header.js";
import { citesReading, Note, Notices, ReadingForm, reworded } from "./messages.js";
import { Pipeline } from "./pipeline.js";
import { Row } from "./row.js";
import { Use } from "./use.js";
import { FileButton, filesOf, Tabs } from "./widgets.js";

const dragging = signal(false);

/** Which rows the figures are of, and the work that is under way. */
function Status() {
  const shown = analysis.value;
  const [task] = tasks.value;
  const total = profile.value === sample.value ? sample.value?.expectedRows : profile.value?.rows;
  const rows = shown?.report?.rows;
  const isPartial = isLarge.value && (shown ? !shown.complete : isProvisional.value && !inference.value);
  return (
    <div class="status">
      {isOld.value && problem.value && <span class="badge warning">Of an earlier version</span>}
      {rows !== undefined && <span role="status">{`${shown?.complete ? "All" : "First"} ${count(rows, "row")}`}</span>}
      {task && (
        <>
          <progress aria-label={task.stage} max={total} value={task.rows} />
          <span class="stage">{task.rows > 0 ? `${task.stage}: ${whole(task.rows)}` : task.stage}</span>
          <button type="button" onClick={task.cancel}>
            Cancel
          </button>
        </>
      )}
      {!task && isPartial && (
        <button type="button" onClick={analyzeAll}>
          Use all rows
        </button>
      )}
    </div>
  );
}

function badgeOf(name: string) {
  const violations = analysis.value?.report?.violations ?? [];
  const n = { Data: violations.length, Drift: drift.value?.drifted.length }[name];
  const isError = name === "Data" && violations.some(({ severity }) => severity === "error");
  return n ? <span class={isError ? "badge error" : "badge warning"}>{n}</span> : undefined;
}

/** What stands between the work and its results, and stays in sight until it is settled. */
function Obstacles() {
  const { awaited, draft, written, text } = work.value;
  const file = data.value;
  const found = inference.value;
  const question = draft === "wanted" ? found?.problem : undefined;
  const unread = [sample.outcome.value?.problem, question, problem.value].find((cause) => cause && citesReading(cause.message));
  const isOutdone = written && draft === "sample" && found?.scope === "all" && found.value && found.value.text !== text;
  return (
    <>
      {awaited && (
        <p class="message info notice">
          <span>Your pipeline is as you left it. Your data was not stored, so open {awaited.name} again.</span>
          <FileButton label={`Reopen ${awaited.name}`} onFiles={openFiles} />
        </p>
      )}
      {question && <Note message={question.message} />}
      {file && unread && (
        <div class="message warning notice">
          {unread !== question && <span>{reworded(unread.message)}</span>}
          <ReadingForm key={file.id} file={file} onRead={readAgain} />
        </div>
      )}
      {isOutdone && (
        <p class="message warning notice">
          <span>
            This pipeline began as a draft from the first {count(sample.value?.rows ?? 0, "row")}. All the rows may call for another.
          </span>
          <button type="button" onClick={() => infer()}>
            Infer from all rows
          </button>
          <button type="button" class="link" onClick={() => amend({ draft: undefined })}>
            Dismiss
          </button>
        </p>
      )}
    </>
  );
}

function emptyText(): string {
  if (work.value.draft === "wanted" && inference.value?.problem) {
    return "No pipeline has been drafted yet. Settle the above, or write one yourself.";
  }
  if (problem.value) return "The preview appears once the pipeline has no errors.";
  if (work.value.draft === "wanted" && isLarge.value && tasks.value.length === 0) return "The draft needs all the rows.";
  const isWaiting = data.value || work.value.text !== "" || !(notice.value || rejected.value || work.value.awaited);
  return isWaiting ? "Loading…" : "Open a data file or a pipeline.";
}

function Results() {
  if (view.value === "Drift") return <Drift />;
  if (view.value === "Compare") return <Compare />;
  const shown = analysis.value;
  if (!shown) return <p class="empty">{emptyText()}</p>;
  const View = { Features, Graph, Row, Data, Use }[view.value];
  return <View analysis={shown} />;
}

/** It is one and the same each time, so that the panel can fade without drawing it again. */
const RESULTS = <Results />;

function Panel() {
  const isStale = isOld.value && view.value !== "Drift" && view.value !== "Compare";
  return (
    <div role="tabpanel" key={view.value} aria-label={view.value} aria-busy={isStale && !problem.value} class={isStale ? "stale" : ""}>
      {RESULTS}
    </div>
  );
}

function DropHint() {
  const hints: Record<string, string> = { Drift: "Drop a file to compare", Compare: "Drop a pipeline to compare" };
  return dragging.value ? <div class="dropping">{hints[view.value] ?? "Drop data, a pipeline, or both"}</div> : null;
}

function drag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation(); // The editor would take the file as text.
  dragging.value = event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null);
  if (event.type === "drop") void openFiles(filesOf(event.dataTransfer.files), view.value);
}

export function App() {
  return (
    <div class="app" onDragOverCapture={drag} onDragLeaveCapture={drag} onDropCapture={drag}>
      <Header />
      <Introduction />
      <Pipeline />
      <main>
        <div class="toolbar">
          <Tabs label="Show" names={VIEWS} current={view} extra={badgeOf} />
          <Status />
        </div>
        <Notices />
        <Obstacles />
        <Panel />
      </main>
      <DropHint />
    </div>
  );
}
