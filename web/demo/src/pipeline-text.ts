// Edits of a pipeline's text. They change it in place, so its layout and its long integers survive.
import { applyEdits, findNodeAtLocation, type JSONPath, modify, type Node, parseTree } from "jsonc-parser";
import type { Feature } from "./model.js";

/** A pipeline file, as far as the page looks into it. */
export interface Spec {
  inputs?: Record<string, Definition>;
  features?: Record<string, Definition>;
  outputs?: (string | { name?: string; from?: string })[];
}

export type Definition = { op?: string; input?: unknown; inputs?: unknown; column?: string; [key: string]: unknown };

/** Returns what some JSON means, or undefined if it is not JSON. */
export function parsed<T = unknown>(json: string): T | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

// The controls look up many paths in the text and in its fitted form, so the trees of those two are kept.
const trees = new Map<string, Node | undefined>();

export function nodeAt(source: string, path: JSONPath): Node | undefined {
  if (!trees.has(source)) {
    const [oldest = ""] = trees.keys();
    if (trees.size === 2) trees.delete(oldest);
    trees.set(source, parseTree(source));
  }
  const tree = trees.get(source);
  return tree && findNodeAtLocation(tree, path);
}

export function sourceAt(source: string, path: JSONPath): string {
  const node = nodeAt(source, path);
  return node ? source.slice(node.offset, node.offset + node.length) : "";
}

const splice = (source: string, at: number, length: number, insert: string) => source.slice(0, at) + insert + source.slice(at + length);

/** JSON on one line, spaced as a pipeline file is. */
export const inline = (value: unknown) => JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");

/** Adds an item or a member to a container, on a line of its own if the last one has one. */
function append(source: string, container: Node, entry: string): string {
  const last = container.children?.at(-1);
  if (!last) return splice(source, container.offset + 1, 0, entry);
  const indent = /\n *$/.exec(source.slice(container.offset, last.offset))?.[0] ?? " ";
  return splice(source, last.offset + last.length, 0, `,${indent}${entry}`);
}

/** Sets the value at a path to some JSON, or removes it. */
export function withValue(source: string, path: JSONPath, json: string | undefined): string {
  const node = nodeAt(source, path);
  if (json === undefined) return node ? applyEdits(source, modify(source, path, undefined, {})) : source;
  if (node) return splice(source, node.offset, node.length, json);
  const parent = path.slice(0, -1);
  const member = `${JSON.stringify(path.at(-1))}: ${json}`;
  const container = nodeAt(source, parent);
  return container ? append(source, container, member) : withValue(source, parent, `{${member}}`);
}

/** Returns the feature that an item of a list names. An output may be an object. */
export const nameIn = (item: unknown): unknown =>
  typeof item === "object" && item !== null ? ((item as Definition).from ?? (item as Definition).name) : item;

/** Adds a name to the list at a path. */
export function withListed(source: string, path: JSONPath, name: string): string {
  const list = nodeAt(source, path);
  return list ? append(source, list, JSON.stringify(name)) : withValue(source, path, inline([name]));
}

/** Takes some names out of the list at a path. */
export function withoutListed(source: string, path: JSONPath, names: ReadonlySet<unknown>): string {
  const list = nodeAt(source, path);
  const items = list?.type === "array" ? (list.children ?? []) : [];
  const textOf = (item: Node) => source.slice(item.offset, item.offset + item.length);
  const kept = items.filter((item) => !names.has(nameIn(parsed(textOf(item)))));
  const [first] = items;
  if (!list || !first || kept.length === items.length) return source;
  // Each item keeps the comma and the spaces before it, and the first takes the list's own start.
  const before = (item: Node) => {
    const previous = items[items.indexOf(item) - 1] as Node;
    return source.slice(previous.offset + previous.length, item.offset);
  };
  const last = items.at(-1) as Node;
  const joined = kept.map((item, at) => (at === 0 ? "" : before(item)) + textOf(item)).join("");
  return splice(source, first.offset, last.offset + last.length - first.offset, joined);
}

/** Returns the features that cannot do without some nodes. A concat can, as long as it has another part. */
export function dependentsOf(names: Iterable<string>, features: readonly Outline[]): string[] {
  const gone = new Set(names);
  const dependents: string[] = [];
  for (let known = -1; known < dependents.length; ) {
    known = dependents.length;
    for (const { name, op, inputs } of features) {
      const lost = inputs.filter((input) => gone.has(input)).length;
      if (gone.has(name) || lost === 0 || (op === "concat" && lost < inputs.length)) continue;
      gone.add(name);
      dependents.push(name);
    }
  }
  return dependents;
}

/** Takes nodes out of every concat and out of the outputs. */
export function withoutUses(source: string, names: readonly string[]): string {
  const features = Object.entries(parsed<Spec>(source)?.features ?? {});
  const concats = features.filter(([, feature]) => feature?.op === "concat").map(([name]) => ["features", name, "inputs"]);
  return [...concats, ["outputs"]].reduce((edited, path) => withoutListed(edited, path, new Set(names)), source);
}

/** Removes inputs and features, and every mention of them in a list. */
export function withoutNodes(source: string, names: readonly string[]): string {
  let edited = withoutUses(source, names);
  for (const name of names) {
    const section = nodeAt(edited, ["features", name]) ? "features" : "inputs";
    edited = withValue(edited, [section, name], undefined);
  }
  return edited;
}

const MODEL_OPS = ["forest", "dense"];

type Outline = Pick<Feature, "name" | "op" | "inputs">;

/** Returns the features of a pipeline that the core cannot describe, with the names that each may be computed from. */
export function outlineOf(spec: Spec | undefined): Outline[] {
  return Object.entries(spec?.features ?? {}).map(([name, feature]) => {
    const mentioned = [feature?.input, feature?.inputs, String(feature?.expr ?? "").match(/\w+/g)].flat();
    return { name, op: feature?.op ?? "", inputs: mentioned.filter((input) => typeof input === "string") };
  });
}

/** Returns the features that are a model, or are computed from one. */
export function modelNodesOf(features: readonly Outline[]): string[] {
  const models = features.filter(({ op }) => MODEL_OPS.includes(op)).map(({ name }) => name);
  return [...models, ...dependentsOf(models, features)];
}

/** Tells a pipeline from data by the start of a file, even if the pipeline lacks its "skewless" key or has a slip in its JSON. */
export function looksLikePipeline(head: string): boolean {
  if (!/^\s*\{/.test(head)) return false;
  const defines = (section: string, key: string) =>
    nodeAt(head, [section])?.children?.some(({ children }) => children?.[1] && findNodeAtLocation(children[1], [key]));
  return Boolean(nodeAt(head, ["skewless"]) || defines("inputs", "type") || defines("features", "op"));
}
