// The row that is followed through the pipeline: one of the file's, or what the form has made of it.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type { Scope } from "./model.js";
import { Result } from "./result.js";
import { analysis, sample } from "./results.js";
import { view } from "./state.js";
import { data } from "./work.js";
import { ask } from "./workers.js";

/** What has been typed in the form, by each input's column. */
export type Edits = ReadonlyMap<string, string>;
const NO_EDITS: Edits = new Map();

export const picked = signal(0);
export const edits = signal(NO_EDITS);

export function pick(row: number): void {
  picked.value = row;
  edits.value = NO_EDITS;
}

effect(() => {
  void data.value;
  pick(0);
});

/** The inputs' columns settle how a header is spelt. They are joined, so that an equal list is the same key. */
export const expectedColumns = computed(() => JSON.stringify(analysis.value?.description.inputs.map(({ column }) => column) ?? []));

/** Returns the scope that has the rows before that one. */
export const scopeUpTo = (end: number): Scope => (sample.value?.whole || end <= (sample.value?.rows ?? 0) ? "sample" : "all");

function follow(index: ReadonlySignal<number>, typed: ReadonlySignal<Edits>, when: () => boolean) {
  const sheet = new Result({
    from: () =>
      data.value && sample.value && analysis.value && index.value >= 0 ? [data.value, index.value, expectedColumns.value] : undefined,
    when,
    compute: (stop, [file, row, columns]) => ask(stop, "sheet", scopeUpTo(row + 1), file, row, 1, JSON.parse(columns)),
  });
  const trace = new Result({
    from: () => {
      const hasRow = data.value === undefined || sheet.value?.rows.length === 1;
      return analysis.value && hasRow ? [analysis.value.fitted, sheet.value, typed.value] : undefined;
    },
    when,
    compute: (stop, [fitted, given, cells]) => ask(stop, "trace", "sample", fitted, given, [...cells]),
  });
  return { sheet, trace };
}

export const followed = follow(picked, edits, () => view.value === "Row" || view.value === "Graph" || view.value === "Use");

/** The snippets fall back on this row if the one that is followed is invalid. */
export const firstValid = follow(
  computed(() => analysis.value?.firstValid ?? -1),
  signal(NO_EDITS),
  () => view.value === "Use",
);

/** The followed row's trace. While a newer one of the same row is computed, the last stays, so that typing does not make it blink. */
export const trace = computed(() => {
  const last = followed.trace.last.value;
  const isSameRow = last?.key[1] === followed.sheet.value && (data.value === undefined || followed.sheet.value !== undefined);
  return isSameRow ? last?.outcome : undefined;
});
