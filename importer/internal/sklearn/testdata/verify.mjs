// Verifies each pipeline named on the command line against its sample.
import { readFileSync } from "node:fs";
import { load } from "../../../../js/dist/index.js";

for (const path of process.argv.slice(2)) {
  console.log(path);
  const pipeline = await load(readFileSync(path));
  pipeline.verify();
  pipeline.dispose();
}
