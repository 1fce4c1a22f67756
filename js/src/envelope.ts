import { dataError } from "./errors.js";
import { keysOf, memberOf } from "./members.js";
import { textOf } from "./text.js";
import type { Batch } from "./types.js";

/** How many of a batch's keys an error lists. */
const MOST_LISTED = 10;

/** Returns the rows that a member of a batch holds. Text stays whole, since the core opens its envelope as it reads. */
export function opened(batch: Batch, envelope: string | undefined): Batch {
  if (envelope === undefined || typeof batch !== "object" || batch === null) return batch;
  const keys = Array.isArray(batch) ? [] : keysOf(batch);
  // A request that has the envelope is never taken for text, whatever other members its sender added.
  if (keys.includes(envelope)) {
    const rows = memberOf(batch, envelope);
    return Array.isArray(rows) ? rows : [rows as object];
  }
  if (textOf(batch)) return { ...batch, envelope } as Batch;
  const listed = keys.slice(0, MOST_LISTED).map((key) => JSON.stringify(key));
  const found = Array.isArray(batch) ? "It is an array." : `Its keys are: ${listed.join(", ") || "none"}.`;
  throw dataError(`the batch has no member ${JSON.stringify(envelope)} to hold its rows. ${found}`);
}
