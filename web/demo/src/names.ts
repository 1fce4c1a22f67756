import type { Plan } from "../../../js/src/index.js";
import type { Input } from "./model.js";

/** The core matches a name whatever its letter case and spacing. The page needs the same, only to show the cell that was read. */
const folded = (name: string) => name.toLowerCase().replace(/[\s_-]|\[\]$/g, "");

/** Returns a finder of the column that an input reads, among those of a file. For a path, that may be the object which holds it. */
export function columnFinder(columns: readonly string[]): (column: string) => string | undefined {
  const exact = new Set(columns);
  const near = new Map(columns.map((name) => [folded(name), name]));
  const find = (column: string) => (exact.has(column) ? column : near.get(folded(column)));
  return (column) => find(column) ?? find(column.replace(/(\[\]|\.).*/s, ""));
}

/** Returns a node and all that it is computed from, or else all that is computed from it. */
export function chainOf(plan: Plan, name: string, direction: "inputs" | "usedBy"): Set<string> {
  const nodes = new Map(plan.nodes.map((node) => [node.name, node]));
  const chain = new Set([name]);
  for (const member of chain) {
    for (const next of nodes.get(member)?.[direction] ?? []) chain.add(next);
  }
  return chain;
}

/** Returns the inputs that a violation is about. It names an input's column, or a feature that some inputs have left undefined. */
export function culpritsOf(violated: string, inputs: readonly Input[], plan: Plan): Input[] {
  const own = inputs.filter(({ name, column }) => column === violated || name === violated);
  if (own.length > 0) return own;
  const chain = chainOf(plan, violated, "inputs");
  return inputs.filter(({ name }) => chain.has(name));
}
