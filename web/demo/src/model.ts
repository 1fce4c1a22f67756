// What passes between the page and its workers.
import type { ColumnSummary, CSVOptions, Description, Draft, Note, Plan, Report, Violation } from "../../../js/src/index.js";

export type Input = Description["inputs"][number];
export type Feature = Description["features"][number];
export type Output = Description["outputs"][number];

/** How to read a file of text. Whatever is left out is found from the file. */
export interface Reading extends CSVOptions {
  format?: "csv" | "jsonl";
  encoding?: string;
  envelope?: string;
}

/** A data file, and how to read it. A change of either makes a new one, with another id. */
export interface DataFile {
  id: string;
  name: string;
  contents: Blob;
  reading: Reading;
  /** Where the page's own server has it, if it is the example or was named on the command line. */
  url?: string | undefined;
}

/** An error as plain data, which can cross from a worker. */
export interface Problem {
  /** One of the core's codes, or "format" for a file of a kind that the page does not read. */
  code: string;
  message: string;
  path?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
  report?: Report | undefined;
}

export type Outcome<T> = { value: T; problem?: undefined } | { value?: undefined; problem: Problem };

/** Tells how far a stage has come. */
export type Progress = (stage: string, rows: number) => void;

/** Which rows of a file some work is on: the sample from its start, or all of them. */
export type Scope = "sample" | "all";

export interface Bar {
  value: unknown;
  label?: string;
  count: number;
}

/** The distribution of a column, an input or a feature. */
export interface Figures {
  name: string;
  /** The number of values, missing ones included. */
  count: number;
  missing: number;
  unknown?: number;
  distinct?: number;
  numbers?: { min: number; max: number; mean: number; std: number; histogram: { edges: number[]; counts: number[] } };
  frequent?: Bar[];
}

/** How well a model's predictions match the label. */
export interface Score {
  label: string;
  /** The rows that were scored. */
  rows: number;
  /** The rows whose label is none of the model's classes. */
  unmatched: number;
  measures: { name: string; value: number }[];
}

/** A row of a file. A cell that is absent is null. */
export interface SheetRow {
  row: number;
  line?: number;
  cells: (string | null)[];
  /** Each cell as JSON, if the file's values have types. */
  json?: (string | null)[];
  /** A row that could not be split into cells has its text instead, and what is wrong with it. */
  malformed?: { text: string; found: string; expected: string };
}

export interface Sheet {
  columns: string[];
  rows: SheetRow[];
  /** The number of rows that were gone through. */
  total: number;
  /** What stands between the cells, if the file is CSV. */
  separator?: string;
}

/** A rule that one row breaks. */
export interface Mark extends Pick<Violation, "column" | "rule" | "severity"> {
  row: number;
  found: string;
  expected: string;
}

/** What is known of a file, whatever the pipeline. */
export interface Profile {
  rows: number;
  columns: ColumnSummary[];
}

export interface Sample extends Profile {
  /** The sample is all of the file. */
  whole: boolean;
  /** The rows of the file. It is a guess, unless the sample is whole. */
  expectedRows: number;
  format: "csv" | "jsonl" | "arrow";
}

/** What inference made of some rows. It fails where it has a question to ask. */
export interface Inference extends Profile {
  draft: Outcome<Draft>;
}

/** What a pipeline does with some rows. Without data, it has only what the pipeline itself tells. */
export interface Analysis {
  /** The pipeline file with all that could be learned. */
  fitted: string;
  /** Something was learned from these rows. */
  learned: boolean;
  notes: Note[];
  description: Description;
  plan: Plan;
  report?: Report;
  /** The first row that is valid, or -1. */
  firstValid: number;
  figures: Figures[];
  score?: Score | undefined;
  /** Why the pipeline's model was left out, as when the features no longer fit it. All else is of the pipeline without it. */
  modelProblem?: Problem;
}

export interface TracedValue {
  /** As JSON. It is absent if the value is missing. */
  text?: string;
  label?: string;
  slot?: number;
  name?: string;
}

/** A node's values in one row. Of a vector, which has a width, zeros are left out. */
export interface TracedNode {
  name: string;
  values: TracedValue[];
  total: number;
  width?: number;
  /** An input's whole value, as the JSON of a request that means the same. */
  json?: string;
}

export interface Trace {
  nodes: TracedNode[];
  report: Report;
}
