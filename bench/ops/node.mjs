// node node.mjs DIRECTORY [OP...]: checks and times each operator in Node, on what peer.py wrote.
import { readdirSync, readFileSync } from "node:fs";
import { tableFromIPC } from "apache-arrow";
import { fit, load } from "../../js/dist/index.js";
import { report, time } from "../timing.mjs";

const [directory, ...only] = process.argv.slice(2);
const data = tableFromIPC(readFileSync(`${directory}/data.arrows`));

for (const file of readdirSync(directory).filter((name) => name.endsWith(".json"))) {
  const name = file.replace(".json", "");
  if (only.length > 0 && !only.includes(name)) continue;
  const spec = JSON.parse(readFileSync(`${directory}/${file}`, "utf8"));
  const pipeline = await load((await fit(spec, data.slice(0, 1))).text); // Fitting stores the rules of time zones.
  if (spec.sample) pipeline.verify();
  for (const rows of [1, 128, data.numRows]) {
    const batch = data.select(Object.keys(spec.inputs)).slice(0, rows);
    const ns = time((one) => pipeline.transform(one), [batch], 0.1);
    report("skewless-js", `op-${name}`, rows, ns);
  }
  pipeline.dispose();
}
