// node node.mjs DATA [PATTERN]: checks and times each case in a process of its own, as the peers are.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as arrow from "apache-arrow";
import { load } from "../../js/dist/index.js";
import { CASES, measure, nameOf } from "./cases.mjs";
import { FLOOR_CASES, measureFloor } from "./floors.mjs";

const [script, dir, pattern = "", only] = process.argv.slice(1);
const read = (name) => new Uint8Array(readFileSync(`${dir}/${name}`)).buffer;
const seconds = Number(process.env.SECONDS_A_FIGURE ?? 1);

for (const [index, one] of [...CASES, ...FLOOR_CASES].entries()) {
  const peer = one.floor ? `${one.floor}-js` : nameOf(one, "js");
  if (!new RegExp(pattern).test(`${peer} ${one.workload}`)) continue;
  if (only === undefined) execFileSync(process.execPath, [...process.execArgv, script, dir, pattern, index], { stdio: "inherit" });
  else if (Number(only) === index) {
    const figures = (one.floor ? measureFloor : measure)(one, { load, arrow, read, seconds });
    for await (const figure of figures) console.log(JSON.stringify({ peer, ...figure }));
  }
}
