// Where the user is on the page. None of this is a part of their work, which is in work.ts.
import { signal } from "@preact/signals";
import type { DataFile, Problem } from "./model.js";

export const VIEWS = ["Features", "Graph", "Row", "Data", "Drift", "Compare", "Use"] as const;
export const view = signal<(typeof VIEWS)[number]>("Features");

export const EDITORS = ["Text", "Controls"] as const;
export const editor = signal<(typeof EDITORS)[number]>("Text");

/** The input or feature that the controls edit. */
export const selected = signal<string | undefined>(undefined);

/** The inputs whose cards are in sight on the Features tab. */
export const inputsInSight = new Set<string>();

/** A message about something that has just happened, with what the user may do about it. */
export interface Notice {
  message: string;
  offers?: { label: string; act(): void }[];
}

export const notice = signal<Notice | undefined>(undefined);

/** A file that could not be read, and so was not opened. It can be tried again with other options. */
export const rejected = signal<{ file: DataFile; problem: Problem; isText: boolean; retry(file: DataFile): void } | undefined>(undefined);
