import type { Batch, Pipeline, Report } from "../../../../js/src/index.js";
import { Job } from "../../../../js/src/job.js";

/** Has the core write a batch's features as CSV, as the command does. Invalid rows are left out, and counted. */
export function featuresAsCSV(pipeline: Pipeline, batch: Batch): { csv: Blob; skipped: number } {
  const { instance, handle } = pipeline.loaded();
  const job = new Job(instance, "export", { pipeline: handle });
  try {
    job.run(batch);
    // The session has no outputs, so its only buffer, the text, is in the place of the marks.
    const text = job.results?.marks() as Uint8Array<ArrayBuffer>;
    return { csv: new Blob([text], { type: "text/csv" }), skipped: (job.reply as Report | undefined)?.invalidRows ?? 0 };
  } finally {
    job.close();
  }
}
