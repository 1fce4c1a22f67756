import type { Description } from "../../../js/src/index.js";
import type { Feature, Input } from "./model.js";

/** Sorts features under the one input that they come from, each after its parents. The rest combine several. */
export function lanesOf({ inputs, features }: Description): { lanes: { input: Input; features: Feature[] }[]; combined: Feature[] } {
  const lanes = inputs.map((input) => ({ input, features: [] as Feature[] }));
  const combined: Feature[] = [];
  const places = new Map(lanes.map((lane) => [lane.input.name, lane.features]));
  const byName = new Map(features.map((feature) => [feature.name, feature]));
  const place = (name: string): Feature[] => {
    const feature = byName.get(name);
    if (feature && !places.has(name)) {
      const [only = combined, another] = new Set(feature.inputs.map(place));
      const lane = another ? combined : only;
      lane.push(feature);
      places.set(name, lane);
    }
    return places.get(name) ?? combined;
  };
  for (const { name } of features) place(name);
  return { lanes, combined };
}
