// What the page's own server has: the example, the files that "skewless preview" was given, and its reader of Parquet.
import type { DataFile, Outcome, Reading } from "./model.js";

export interface Served {
  name: string;
  url: string;
  reading?: Reading;
}

export const EXAMPLE = {
  pipeline: { name: "spec.json", url: "example/spec.json" },
  data: { name: "train.csv", url: "example/train.csv" },
  second: { name: "test.csv", url: "example/test.csv" },
};

export const isExample = (file: DataFile | undefined): boolean => file?.url === EXAMPLE.data.url;

/** The key to the command's files, which it puts in the address. */
export const servedKey = new URLSearchParams(location.hash.slice(1)).get("files") ?? "";

export async function fetched({ name, url }: Served): Promise<Blob> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${name} could not be fetched: HTTP status ${response.status}`);
  return response.blob();
}

/** Returns the files that the command was given, or the example if it was given none. */
export async function servedFiles(): Promise<{ pipeline?: Served; data?: Served; second?: Served }> {
  if (!servedKey) return { pipeline: EXAMPLE.pipeline, data: EXAMPLE.data };
  const response = await fetch(`files/${encodeURIComponent(servedKey)}/list`);
  if (response.ok) return response.json();
  throw new Error('This address is from an earlier run of "skewless preview". Use the one that it printed last, or open your files here.');
}

/** Has the command turn Parquet into Arrow, so that the page sees the rows that the command does. Other contents come back as they are. */
export async function converted(contents: Blob): Promise<Outcome<Blob>> {
  if ((await contents.slice(0, 4).text()) !== "PAR1") return { value: contents };
  const refusal = (message: string) => ({ problem: { code: "format", message } });
  // Only the command says that it converts, so data is never sent to a server that merely hosts the page.
  const offer = await fetch("./", { method: "HEAD" }).catch(() => undefined);
  if (!offer?.headers.has("Skewless-Converts")) return refusal('this page reads Parquet only while "skewless preview" serves it.');
  const response = await fetch("convert", { method: "POST", body: contents }).catch(() => undefined);
  if (!response?.ok) return refusal('"skewless preview" could not convert it. Name the file on its command line instead.');
  return response.headers.get("Content-Type")?.startsWith("text/") ? refusal(await response.text()) : { value: await response.blob() };
}
