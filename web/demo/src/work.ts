// The user's work is one value with one history. All that the page shows is computed from it, in results.ts.
import { computed, signal } from "@preact/signals";
import type { InferOptions } from "../../../js/src/index.js";
import type { DataFile, Scope } from "./model.js";

export interface Work {
  /** The pipeline file, as it is in the editor. */
  text: string;
  /** The text is the user's own, typed or opened from a file, so it is never replaced unless they agree. */
  written: boolean;
  /** The name of the file that the text was opened from. */
  pipelineName?: string | undefined;
  /** The rows that the text was first drafted from, or "wanted" while its draft is awaited. */
  draft?: Scope | "wanted" | undefined;
  /** What inference is told. */
  choices: InferOptions;
  data?: DataFile | undefined;
  /** A data file that was open before a reload, and has yet to be opened again. */
  awaited?: Pick<DataFile, "name" | "reading"> | undefined;
  /** The file that Drift compares with the data. */
  second?: DataFile | undefined;
  /** The pipeline that Compare holds this one against. */
  other?: { name: string; text: string } | undefined;
}

/** A version of the work, and the change that made it. */
interface Version {
  work: Work;
  change: string;
}

const MOST_VERSIONS = 500;
/** Typing that goes on within this time is one change. */
const TYPING_PAUSE_MS = 1000;

const history = signal<{ past: Version[]; present: Version; future: Version[] }>({
  past: [],
  present: { work: { text: "", written: false, choices: {} }, change: "" },
  future: [],
});
let typing: { change: string; at: number } | undefined;

export const work = computed(() => history.value.present.work);
export const text = computed(() => work.value.text);
export const data = computed(() => work.value.data);

/** The versions before the present one. It changes with each step of the user's, but not when the page amends their work. */
export const earlierVersions = computed(() => history.value.past);

/** The changes that Undo and Redo would take back or make again, if there are any. */
export const undoable = computed(() => (history.value.past.length > 0 ? history.value.present.change : undefined));
export const redoable = computed(() => history.value.future[0]?.change);

/** Makes a new version. The change is named to follow "Undo", as in "removing age". */
export function commit(change: string, changes: Partial<Work>): void {
  const { past, present } = history.peek();
  typing = undefined;
  history.value = {
    past: [...past, present].slice(-MOST_VERSIONS),
    present: { work: { ...present.work, ...changes }, change },
    future: [],
  };
}

/** Completes the present version without making a new one, as when the draft that it awaits has come. */
export function amend(changes: Partial<Work>): void {
  const { present } = history.peek();
  history.value = { ...history.peek(), present: { ...present, work: { ...present.work, ...changes } } };
}

/** Changes the text as the user's own. While they are typing, the same change soon after joins the last version. */
export function write(change: string, next: string, isTyping = false): void {
  const { draft, text: before } = work.peek();
  if (next === before) return;
  const changes = { text: next, written: true, draft: draft === "wanted" ? undefined : draft };
  const goesOn = isTyping && typing?.change === change && performance.now() - typing.at < TYPING_PAUSE_MS;
  if (goesOn) amend(changes);
  else commit(change, changes);
  typing = isTyping ? { change, at: performance.now() } : undefined;
}

export function undo(): void {
  const { past, present, future } = history.peek();
  const last = past.at(-1);
  typing = undefined;
  if (last) history.value = { past: past.slice(0, -1), present: last, future: [present, ...future] };
}

export function redo(): void {
  const { past, present, future } = history.peek();
  const [next, ...later] = future;
  typing = undefined;
  if (next) history.value = { past: [...past, present], present: next, future: later };
}
