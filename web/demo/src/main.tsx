import { render } from "preact";
import { keepFocus } from "./focus.js";
import { notice, view } from "./state.js";
import { isUnstored, start } from "./stored.js";
import { App } from "./views/app.js";
import { redo, undo, work } from "./work.js";

render(<App />, document.body);
keepFocus();
start().then(
  () => {
    if (work.value.second) view.value = "Drift";
  },
  (error: Error) => (notice.value = { message: error.message }),
);

addEventListener("beforeunload", (event) => {
  if (isUnstored.value && work.value.written) event.preventDefault();
});

/** Fields that are no part of the work, such as those of the row's form, keep the browser's own undo. */
function hasOwnUndo(event: Event): boolean {
  const [target] = event.composedPath();
  return target instanceof HTMLInputElement && target.type === "text" && !target.closest(".controls");
}

function takeUndo(event: Event, act: (() => void) | undefined): void {
  if (!act || hasOwnUndo(event)) return;
  event.preventDefault();
  event.stopPropagation();
  act();
}

// There is one history, so these are taken before the editor or a field can see them.
addEventListener(
  "keydown",
  (event) => {
    const keys: Record<string, () => void> = { z: event.shiftKey ? redo : undo, y: redo };
    if ((event.ctrlKey || event.metaKey) && !event.altKey) takeUndo(event, keys[event.key.toLowerCase()]);
  },
  true,
);
addEventListener("beforeinput", (event) => takeUndo(event, { historyUndo: undo, historyRedo: redo }[event.inputType]), true);
