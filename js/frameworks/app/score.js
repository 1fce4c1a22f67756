import { load } from "skewless";

const spec = {
  skewless: 1,
  inputs: { n: { type: "float32" } },
  features: { z: { op: "standardize", input: "n", mean: 1, std: 7 } },
  outputs: ["z"],
};

/** Gives 3. */
export async function score() {
  const pipeline = await load(spec);
  return pipeline.transform([{ n: 22 }]).z.data[0];
}
