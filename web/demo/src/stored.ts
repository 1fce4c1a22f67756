// Keeps the work across reloads. Data is kept only if the user asks.
import { effect, signal } from "@preact/signals";
import { UNDO } from "./editing.js";
import { dataFile } from "./files.js";
import type { DataFile } from "./model.js";
import { parsed } from "./pipeline-text.js";
import { fetched, isExample, type Served, servedFiles, servedKey } from "./served.js";
import { notice } from "./state.js";
import { amend, commit, data, earlierVersions, type Work, work } from "./work.js";

/** The key of the work in both stores, and the name of the cache that data is kept in. */
const NAME = "skewless-preview";

interface StoredFile extends Omit<Served, "url"> {
  url?: string | undefined;
  /** Its address in the cache, if it has been kept. */
  kept?: string | undefined;
}

interface Stored extends Omit<Work, "data" | "second" | "awaited"> {
  servedKey: string;
  data?: StoredFile | undefined;
  second?: StoredFile | undefined;
}

/** The data file that the user has asked to keep. */
export const kept = signal<{ contents: Blob; address: string } | undefined>(undefined);
/** The work could not be stored, because it is too large or the browser forbids it. */
export const isUnstored = signal(false);

/** Each tab has its own work. A new tab starts from the last that any stored. */
const stores = () => [sessionStorage, localStorage];

function storedFile(file: DataFile | undefined): StoredFile | undefined {
  const address = kept.value?.contents === file?.contents ? kept.value?.address : undefined;
  return file && { name: file.name, reading: file.reading, url: file.url, kept: address };
}

function store({ data: file, second, awaited, ...rest }: Work): void {
  const stored: Stored = { ...rest, servedKey, data: storedFile(file) ?? awaited, second: storedFile(second) };
  try {
    for (const storage of stores()) storage.setItem(NAME, JSON.stringify(stored));
    isUnstored.value = false;
  } catch {
    isUnstored.value = true;
  }
}

function lastStored(): Stored | undefined {
  try {
    const [own, last] = stores().map((storage) => storage.getItem(NAME));
    const stored = parsed<Stored>(own ?? last ?? "");
    return typeof stored?.text === "string" ? stored : undefined;
  } catch {
    return undefined;
  }
}

async function reopened(file: StoredFile | undefined): Promise<DataFile | undefined> {
  if (file?.kept) {
    const contents = await (await caches.match(file.kept))?.blob();
    kept.value = contents && { contents, address: file.kept };
    return contents && dataFile(file.name, contents, file.reading);
  }
  const isServed = file?.url && (file.url.startsWith("example/") || file.url.startsWith(`files/${servedKey}/`));
  return isServed ? dataFile(file.name, await fetched(file as Served), file.reading, file.url) : undefined;
}

async function restored({ servedKey: _, data: file, second, ...rest }: Stored): Promise<Work> {
  const found = await reopened(file);
  const awaited = file && !found ? { name: file.name, reading: file.reading ?? {} } : undefined;
  return { ...rest, data: found, awaited, second: found && (await reopened(second)) };
}

/** Returns the work that the address stands for: the command's files, or the example. */
async function fresh(): Promise<Work> {
  const { pipeline, data: file, second } = await servedFiles();
  const opened = await reopened(file);
  const isOwn = pipeline !== undefined && !isExample(opened);
  return {
    text: pipeline ? await (await fetched(pipeline)).text() : "",
    written: isOwn,
    pipelineName: isOwn ? pipeline.name : undefined,
    draft: pipeline ? undefined : "wanted",
    choices: {},
    data: opened,
    second: await reopened(second),
    awaited: undefined,
    other: undefined,
  };
}

/** The history as it was at the start. Until the user takes a step, there is nothing of theirs to store. */
let untouched: unknown;

/** Opens the stored work. If the command was given other files, it opens those, and Undo leads back to the stored work. */
export async function start(): Promise<void> {
  const stored = lastStored();
  try {
    if (stored) amend(await restored(stored));
    const isResumed = stored !== undefined && (servedKey === "" || servedKey === stored.servedKey);
    if (isResumed) return;
    const given = await fresh();
    if (stored) commit("opening the command's files", given);
    else amend(given);
    if (stored?.written) notice.value = { message: "The command's files are open in place of your earlier work.", offers: [UNDO] };
  } finally {
    untouched = earlierVersions.peek();
    effect(() => {
      if (earlierVersions.value !== untouched || kept.value) store(work.value);
    });
  }
}

export const canKeepData = "caches" in globalThis;

/** Keeps the open data file in this browser, or stops keeping any. */
export async function keepData(keeps: boolean): Promise<void> {
  const contents = data.value?.contents;
  kept.value = undefined;
  await caches.delete(NAME);
  if (!keeps || !contents) return;
  const address = `kept/${crypto.randomUUID()}`;
  try {
    await (await caches.open(NAME)).put(address, new Response(contents));
    kept.value = { contents, address };
  } catch (error) {
    notice.value = { message: `The browser would not keep the data: ${(error as Error).message}` };
  }
}

/** Removes all that the page has stored, and starts afresh. */
export async function forget(): Promise<void> {
  if (canKeepData) await keepData(false);
  commit("forgetting everything", await fresh());
  untouched = earlierVersions.peek();
  for (const storage of stores()) storage.removeItem(NAME);
  notice.value = {
    message: "This browser has forgotten your work and your data. Until you leave the page, Undo still has them.",
    offers: [UNDO],
  };
}
