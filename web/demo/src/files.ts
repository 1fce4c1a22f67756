// Opens data and pipelines. A file that cannot be read changes nothing.
import { effect } from "@preact/signals";
import { label, redraft, UNDO } from "./editing.js";
import type { DataFile, Reading, Sample } from "./model.js";
import { columnFinder } from "./names.js";
import { looksLikePipeline } from "./pipeline-text.js";
import { analysis } from "./results.js";
import { converted, isExample } from "./served.js";
import { notice, rejected, selected, view } from "./state.js";
import { commit, data, undoable, type Work, work, write } from "./work.js";
import { ask } from "./workers.js";

let opened = 0;

export function dataFile(name: string, contents: Blob, reading: Reading = {}, url?: string): DataFile {
  opened++;
  return { id: String(opened), name, contents, reading, url };
}

// A notice is about the version that it was given in.
effect(() => {
  void [undoable.value, work.value.text, data.value];
  notice.value = undefined;
});

/** Returns a file in a form that the page reads, with its sample. If it cannot be read, the user is shown why and may try again. */
async function tried(given: DataFile, retry: (file: DataFile) => void): Promise<{ file: DataFile; sample: Sample } | undefined> {
  rejected.value = undefined;
  const { value: contents, problem: unconverted } = await converted(given.contents);
  const file = { ...given, contents: contents ?? given.contents };
  const outcome = unconverted ? { problem: unconverted, value: undefined } : await ask(undefined, "sample", "sample", file);
  if (outcome?.problem) rejected.value = { file, problem: outcome.problem, isText: outcome.problem.code !== "format", retry };
  return outcome?.value && { file, sample: outcome.value };
}

/** Opens data, with the pipeline that came along with it if one did. A draft is drafted again, and what the user wrote stays. */
export async function openData(given: DataFile, pipeline?: Partial<Work>): Promise<void> {
  const { awaited } = work.value;
  const isAwaited = awaited?.name === given.name;
  const reading = isAwaited && Object.keys(given.reading).length === 0 ? awaited.reading : given.reading;
  const { file, sample } = (await tried({ ...given, reading }, (again) => openData(again, pipeline))) ?? {};
  if (!file || !sample) return;

  const before = work.value;
  const hasLearned = analysis.value?.learned === true && !isExample(before.data);
  const offers = hasLearned ? offersAfter(before, file) : [];
  const open = (changes: Partial<Work>) =>
    commit(`opening ${file.name}`, { data: file, awaited: undefined, second: undefined, ...changes });
  if (pipeline || isAwaited) {
    open(pipeline ?? {});
    if (pipeline && before.written) tellOfReplacing(pipeline.pipelineName);
  } else if (before.written) {
    open({ draft: undefined });
    notice.value = {
      message: `Your pipeline was kept. ${hasLearned ? "It now learns from" : "It is now tried on"} ${file.name}.`,
      offers: [...offers, { label: "Replace it with a draft", act: () => redraft() }, UNDO],
    };
  } else {
    const find = columnFinder(sample.columns.map(({ name }) => name));
    open({ draft: "wanted", choices: { label: label.value && find(label.value) } });
    selected.value = undefined;
    if (hasLearned) notice.value = { message: `The pipeline was drafted afresh from ${file.name}.`, offers: [...offers, UNDO] };
  }
}

function tellOfReplacing(name: string | undefined): void {
  notice.value = { message: `${name} has replaced the pipeline that was open.`, offers: [UNDO] };
}

/** What a user who opens a second file, such as the test rows after the training rows, may have meant instead. */
function offersAfter({ data: first, text }: Work, second: DataFile) {
  if (!first) return [];
  const keepLearned = async () => {
    const outcome = await ask(undefined, "analyze", "all", first, text);
    if (outcome?.value) write(`keeping what was learned from ${first.name}`, outcome.value.fitted);
    if (outcome?.problem) notice.value = { message: `${first.name}: ${outcome.problem.message}` };
  };
  const compare = () => {
    UNDO.act();
    void openSecond(second);
  };
  return [
    { label: `Keep what was learned from ${first.name}`, act: keepLearned },
    { label: "Compare the two files", act: compare },
  ];
}

/** Reads the open data in another way. */
export async function readAgain(given: DataFile): Promise<void> {
  const { file } = (await tried(given, readAgain)) ?? {};
  const { draft, written } = work.value;
  if (file) commit(`the change in how ${file.name} is read`, { data: file, draft: draft && !written ? "wanted" : draft });
}

export async function openSecond(given: DataFile): Promise<void> {
  view.value = "Drift";
  const { file } = (await tried(given, openSecond)) ?? {};
  if (file) commit(`comparing with ${file.name}`, { second: file });
}

async function pipelineIn({ name, contents }: DataFile): Promise<Partial<Work>> {
  return { text: await contents.text(), written: true, pipelineName: name, draft: undefined };
}

async function openPipeline(file: DataFile): Promise<void> {
  const changes = await pipelineIn(file);
  const wasWritten = work.value.written;
  if (isExample(data.value)) {
    // The example's rows stay only for a pipeline that is about them.
    const columns = (await ask(undefined, "sample", "sample", data.value as DataFile))?.value?.columns.map(({ name }) => name);
    const inputs = (await ask(undefined, "analyze", "sample", undefined, changes.text ?? ""))?.value?.description.inputs;
    if (inputs?.some(({ column }) => !columns?.includes(column))) changes.data = undefined;
  }
  commit(`opening ${file.name}`, changes);
  if (wasWritten) tellOfReplacing(file.name);
}

export async function openOther({ name, contents }: DataFile): Promise<void> {
  view.value = "Compare";
  commit(`comparing with ${name}`, { other: { name, text: await contents.text() } });
}

/** Opens pipelines and data. A second of either is compared with the first, as is one that is dropped on its tab of comparison. */
export async function openFiles(files: DataFile[], droppedOn?: string): Promise<void> {
  const heads = await Promise.all(files.map(({ contents }) => contents.slice(0, 1 << 20).text()));
  const pipelines = files.filter((_, at) => looksLikePipeline(heads[at] ?? ""));
  const tables = files.filter((file) => !pipelines.includes(file));
  const pipeline = droppedOn === "Compare" && files.length === 1 ? undefined : pipelines.shift();
  const table = droppedOn === "Drift" && files.length === 1 && data.value ? undefined : tables.shift();
  if (table) await openData(table, pipeline && (await pipelineIn(pipeline)));
  else if (pipeline) await openPipeline(pipeline);
  if (rejected.value && table) return;
  if (pipelines[0]) await openOther(pipelines[0]);
  if (tables[0]) await openSecond(tables[0]);
  const unused = [...pipelines.slice(1), ...tables.slice(1)].map(({ name }) => name);
  if (unused.length > 0) {
    notice.value = { message: `The page takes two pipelines and two data files. It did not open ${unused.join(", ")}.` };
  }
}
