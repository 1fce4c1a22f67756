import { graphlib, layout } from "@dagrejs/dagre";
import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Plan } from "../../../../js/src/index.js";
import { clipped, count, valuesText, whole } from "../format.js";
import type { Analysis } from "../model.js";
import { chainOf } from "../names.js";
import { modelNodesOf } from "../pipeline-text.js";
import { trace } from "../row.js";
import { selected } from "../state.js";
import { errorsOfRow, Refusals, RowPicker, refusalsOf } from "./row.js";

type PlanNode = Plan["nodes"][number];

const HEIGHT = 54;
/** A node is as wide as its name and its caption need. */
const widthOf = (node: PlanNode) =>
  Math.ceil(22 + Math.max(100, 8 * Math.min(node.name.length, 60), 6 * Math.min(captionOf(node).length, 40)));
const captionOf = (node: PlanNode) => [node.op ?? "input", noteOn(node)].filter(Boolean).join(" · ");
/** A larger graph takes seconds to lay out, and nobody could read it. */
const MOST_NODES = 300;

/** A model is a chain of several steps that only its import cares about. It is drawn as one node, which has its prediction. */
function withModelFolded({ plan, description }: Analysis): Plan {
  const steps = new Set(modelNodesOf(description.features));
  const name = description.outputs.find((output) => output.name === "prediction")?.from ?? "";
  if (!steps.has(name)) return plan;
  const inputs = [...new Set(plan.nodes.filter((node) => steps.has(node.name)).flatMap((node) => node.inputs))].filter(
    (input) => !steps.has(input),
  );
  const nodes = plan.nodes.flatMap((node) => {
    if (node.name === name) return [{ ...node, op: "model", inputs, usedBy: [] }];
    const usedBy = [...new Set(node.usedBy.map((user) => (steps.has(user) ? name : user)))];
    return steps.has(node.name) ? [] : [{ ...node, usedBy }];
  });
  return { ...plan, nodes };
}

/** Of a large graph, returns what leads to the selected node, then to the outputs, in whole chains as far as they fit. */
function drawn(nodes: PlanNode[], chosen: string | undefined): PlanNode[] {
  if (nodes.length <= MOST_NODES) return nodes;
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const kept = new Set<PlanNode>();
  const keep = (node: PlanNode | undefined) => {
    if (!node || kept.has(node) || kept.size === MOST_NODES) return;
    kept.add(node);
    for (const name of node.inputs) keep(byName.get(name));
  };
  keep(byName.get(chosen ?? ""));
  for (const node of [...nodes.filter(({ outputs }) => outputs.length > 0), ...nodes]) keep(node);
  return nodes.filter((node) => kept.has(node));
}

function arrange(nodes: PlanNode[]) {
  // Nodes go by number, since a name may be any text.
  const numbers = new Map(nodes.map(({ name }, at) => [name, at]));
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR", align: "UL", nodesep: 8, ranksep: 26, marginx: 4, marginy: 10 });
  const edges = nodes.flatMap(({ inputs }, to) =>
    [...new Set(inputs)].flatMap((name) => (numbers.has(name) ? [{ from: numbers.get(name) as number, to }] : [])),
  );
  for (const [at, node] of nodes.entries()) graph.setNode(String(at), { width: widthOf(node), height: HEIGHT });
  for (const { from, to } of edges) graph.setEdge(String(from), String(to), {});
  layout(graph, { disableOptimalOrderHeuristic: true }); // Nodes then keep the order of the file.
  const places: { x: number; y: number; width: number }[] = nodes.map((_, at) => graph.node(String(at)));
  const paths = edges.map(({ from, to }) => {
    const start = graph.node(String(from));
    const end = graph.node(String(to));
    const bends: { x: number; y: number }[] = graph.edge(String(from), String(to)).points.slice(2, -2);
    const through = bends.filter((_, at) => at % 2 === 0).flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + side * 45, y })));
    const points = [{ x: start.x + start.width / 2, y: start.y }, ...through, { x: end.x - end.width / 2, y: end.y }];
    const curves = points.map(({ x, y }, at) => {
      const last = points[at - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    });
    return { from, to, d: curves.join("") };
  });
  return { places, paths, width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 };
}

function noteOn({ status, twinOf, usedBy, outputs }: PlanNode): string {
  if (status === "twin") return `same as ${twinOf}`;
  if (status === "skipped" || status === "unfitted") return status;
  return usedBy.length > 1 ? `shared by ${usedBy.length}` : outputs.length > 0 ? "output" : "";
}

/** By default the whole graph is scaled to the panel's width, so that the outputs are in sight. */
const isFitted = signal(true);

export function Graph({ analysis }: { analysis: Analysis }) {
  const plan = useMemo(() => withModelFolded(analysis), [analysis]);
  const chosen = plan.nodes.find(({ name }) => name === selected.value);
  const nodes = drawn(plan.nodes, chosen?.name);
  const { places, paths, width, height } = useMemo(
    () => arrange(nodes),
    [JSON.stringify(nodes.map((node) => [node.name, node.inputs, widthOf(node)]))],
  );
  const host = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(width);
  useLayoutEffect(() => {
    const observer = new ResizeObserver((entries) => setRoom(entries.at(-1)?.contentRect.width ?? 0));
    observer.observe(host.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);
  const scale = isFitted.value ? Math.min(1, room / width) : 1;

  const refusals = refusalsOf(analysis);
  const violated = new Set(
    errorsOfRow().map(({ column }) => analysis.description.inputs.find((input) => input.column === column)?.name ?? column),
  );
  const traced = new Map((refusals.length > 0 && violated.size === 0 ? [] : trace.value?.value?.nodes)?.map((node) => [node.name, node]));
  const spoiled = new Set([...violated].flatMap((name) => [...chainOf(plan, name, "usedBy")]));
  const textOf = ({ name, type, outputs }: PlanNode) => {
    const values = traced.get(name);
    // A row that is refused has no outputs, whatever could be computed from it.
    if (refusals.length > 0 && !violated.has(name) && (spoiled.has(name) || outputs.length > 0)) return "refused";
    return values ? valuesText(values, type?.endsWith("[]")) : (type ?? "");
  };
  const chains = chosen ? [chainOf(plan, chosen.name, "inputs"), chainOf(plan, chosen.name, "usedBy")] : [];
  const isLit = (...ends: number[]) => chains.some((chain) => ends.every((at) => chain.has(nodes[at]?.name ?? "")));
  const classOf = (node: PlanNode, at: number) => {
    const { name, op, status, usedBy, outputs } = node;
    const flags = [usedBy.length > 1 && "shared", outputs.length > 0 && "output", isLit(at) && "lit", violated.has(name) && "error"];
    return ["node", op ? "feature" : "input", status, ...flags].filter(Boolean).join(" ");
  };
  const skipped = plan.nodes.filter(({ status }) => status === "skipped").length;
  const shared = plan.nodes.filter(({ status, usedBy }) => status === "twin" || usedBy.length > 1).length;
  return (
    <>
      <div class="toolbar">
        <RowPicker />
        <p class="legend">
          {count(plan.nodes.length, "node")} <span class="key shared">{whole(shared)} shared</span>{" "}
          <span class="key skipped">{whole(skipped)} skipped</span>
          {nodes.length < plan.nodes.length && ` ${nodes.length} are drawn, among them the selected one.`}
        </p>
        {room < width && (
          <button type="button" onClick={() => (isFitted.value = !isFitted.value)}>
            {isFitted.value ? "Full size" : "Fit the width"}
          </button>
        )}
      </div>
      <Refusals messages={refusals} />
      <p class="legend chosen">
        {chosen
          ? `${chosen.name} · ${chosen.op ?? "input"} · ${clipped(textOf(chosen), 200)}`
          : "Press a node to read it, and to light its chain."}
      </p>
      <div class={chosen ? "graph has-chain" : "graph"} ref={host}>
        <div style={{ width: `${Math.floor(width * scale)}px`, height: `${height * scale}px` }}>
          <div style={{ transform: `scale(${scale})` }}>
            <svg width={width} height={height} aria-hidden="true">
              {paths.map(({ from, to, d }) => (
                <path key={d} d={d} class={`${nodes[to]?.status} ${isLit(from, to) ? "lit" : ""}`} />
              ))}
            </svg>
            {nodes.map((node, at) => {
              const { name, type } = node;
              const { x = 0, y = 0, width: own = 0 } = places[at] ?? {};
              return (
                <button
                  type="button"
                  key={name}
                  class={classOf(node, at)}
                  style={{ left: `${x - own / 2}px`, top: `${y - HEIGHT / 2}px`, width: `${own}px`, height: `${HEIGHT}px` }}
                  title={`${name}: ${type ?? "unfitted"}\n${clipped(textOf(node), 300)}`}
                  aria-current={chosen === node}
                  onClick={() => (selected.value = chosen === node ? undefined : name)}
                >
                  <strong>{name}</strong>
                  <small>{captionOf(node)}</small>
                  <code>{textOf(node)}</code>
                </button>
              );
            })}
          </div>
        </div>
      </div>
    </>
  );
}
