// What any JavaScript package would pay to do our job in WebAssembly, with none of the work. It runs in Node and in a browser.

import { time } from "../timing.mjs";
import { parseRows } from "./cases.mjs";

const OUTPUT_WIDTHS = { census: [128], clicks: [13, 30] };
const BLOCK_ROWS = 128;

/** Reads every value of some rows, and passes their strings on as UTF-8, a block at a time. It notes neither keys nor places. */
function passStrings() {
  const encoder = new TextEncoder();
  const bytes = new Uint8Array(1 << 20);
  const numbers = new Float64Array(1);
  return (rows) => {
    for (let start = 0; start < rows.length; start += BLOCK_ROWS) {
      let text = "";
      for (let i = start; i < Math.min(start + BLOCK_ROWS, rows.length); i++) {
        const row = rows[i];
        for (const key in row) {
          const value = row[key];
          if (typeof value === "string") text += value;
          else if (typeof value === "number") numbers[0] = value;
        }
      }
      encoder.encodeInto(text, bytes);
    }
  };
}

/** Makes a fresh array for each output, and copies its values in. */
function makeResults(workload) {
  const computed = new Float32Array(BLOCK_ROWS * 128);
  const result = (width, rows) => {
    if (rows <= BLOCK_ROWS) return computed.slice(0, width * rows);
    const array = new Float32Array(width * rows);
    for (let at = 0; at < array.length; at += width * BLOCK_ROWS) array.set(computed.subarray(0, width * BLOCK_ROWS), at);
    return array;
  };
  return (rows) => OUTPUT_WIDTHS[workload].map((width) => result(width, rows.length));
}

const FLOORS = { "floor-strings": passStrings, "floor-results": makeResults };

export const FLOOR_CASES = Object.keys(FLOORS).flatMap((floor) => Object.keys(OUTPUT_WIDTHS).map((workload) => ({ floor, workload })));

/** Times a floor at each size. It takes what `measure` does. */
export async function* measureFloor({ floor, workload }, { read, seconds }) {
  const text = async (name) => new TextDecoder().decode(await read(name));
  const rows = parseRows(await text(`${workload}.csv`), JSON.parse(await text(`${workload}.pipeline.json`)));
  const run = FLOORS[floor](workload);
  for (const n of [1, 128, rows.length]) {
    const inputs = Array.from({ length: Math.max(1, 4096 / n) }, (_, i) => rows.slice(i * n, i * n + n));
    yield { workload, rows: n, ns_per_row: Number((time(run, inputs, seconds) / n).toFixed(1)) };
  }
}
