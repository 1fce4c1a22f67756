import * as Plot from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { DriftBin } from "../../../../js/src/index.js";
import { clipped, count, day, percent, short, tickTexts } from "../format.js";
import type { Bar, Figures } from "../model.js";
import { useIsNear } from "./nearby.js";

/** Past this many categories, bars stand side by side and only some are named. */
const MOST_ROWS = 8;
/** As in views.css. */
const HEIGHT = 96;

/** Draws a plot while it is in or near the window, and again only when its data or its width change. */
function Chart({ label, data, draw }: { label: string; data: unknown; draw(width: number): Plot.PlotOptions }) {
  const host = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const near = useIsNear(host);
  useLayoutEffect(() => {
    const observer = new ResizeObserver((entries) => setWidth(Math.floor(entries.at(-1)?.contentRect.width ?? 0)));
    observer.observe(host.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (!near || width === 0) return;
    const plot = Plot.plot({ width, height: HEIGHT, ...draw(width) });
    plot.querySelector("style")?.remove(); // the content security policy forbids it; views.css has its rules
    host.current?.replaceChildren(plot);
  }, [JSON.stringify(data), width, near]);
  return <div class="chart" role="img" aria-label={label} ref={host} />;
}

const FRAME = { marginTop: 4, marginBottom: 18, marginLeft: 8, marginRight: 8, y: { axis: null } } as const;
const AXIS = { label: null, tickSize: 3, tickPadding: 2 } as const;

/** About the width of a character of a label, in pixels. */
const LETTER = 6;

/** Returns round numbers between two others, and their labels: as many as fit the width without touching. */
function ticksBetween(first: number, last: number, width: number, leastStep: number): [number[], string[]] {
  for (let wanted = 4; ; wanted--) {
    const rough = Math.max((last - first) / wanted, leastStep) || 1;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * ([1, 2, 5].find((factor) => rough / unit < 1.45 * factor) ?? 10);
    const lowest = Math.ceil(first / step);
    const ticks = Array.from({ length: Math.min(Math.floor(last / step) - lowest + 1, 8) }, (_, i) => (lowest + i) * step);
    const texts = tickTexts(ticks);
    if (wanted === 1 || texts.every((text) => (text.length + 1) * LETTER < (width * step) / (last - first))) return [ticks, texts];
  }
}

/** A time's label has the hour only where the days alone would be equal. */
function timeTicks(first: number, last: number): [number[], string[]] {
  const ticks = [0.22, 0.78].map((share) => first + share * (last - first));
  const days = ticks.map(day);
  return [ticks, days[0] === days[1] ? ticks.map((tick) => new Date(tick / 1000).toJSON()?.slice(11, 19) ?? "") : days];
}

function histogram({ edges, counts }: NonNullable<Figures["numbers"]>["histogram"], isTime: boolean, width: number): Plot.PlotOptions {
  const first = edges[0] ?? 0;
  const last = edges.at(-1) ?? 0;
  const [ticks, texts] = isTime ? timeTicks(first, last) : ticksBetween(first, last, width - 32, (last - first) / counts.length);
  const edgeTexts = isTime ? edges.map(day) : tickTexts(edges);
  const spell = (edge: number) => edgeTexts[edges.indexOf(edge)];
  // The margins leave room for the half of a label that stands past the axis's end.
  const margin = (at: number, end: number) => {
    const fromEnd = (Math.abs((ticks.at(at) ?? Infinity) - end) / (last - first)) * (width - 40);
    return Math.max(4, ((texts.at(at)?.length ?? 0) * LETTER) / 2 + 1 - (fromEnd || 0));
  };
  // A bin with a single outlier is still drawn tall enough to see.
  const height = ({ n }: { n: number }) => n && Math.max(n, Math.max(...counts) / 50);
  const bins = counts.map((n, i) => ({ low: edges[i] ?? 0, high: edges[i + 1] ?? 0, n }));
  const title = ({ low, high, n }: (typeof bins)[number]) => `${spell(low)} up to ${spell(high)}: ${count(n, "value")}`;
  return {
    ...FRAME,
    marginLeft: margin(0, first),
    marginRight: margin(-1, last),
    x: { ...AXIS, ticks, tickFormat: (tick: number) => texts[ticks.indexOf(tick)] },
    marks: [
      Plot.rectY(bins, { x1: "low", x2: "high", y: height, insetLeft: 0.5, insetRight: 0.5, fill: "var(--bar)", title }),
      Plot.ruleY([0], { stroke: "var(--line)" }),
    ],
  };
}

function bars(frequent: Bar[], total: number, width: number): Plot.PlotOptions {
  const rows = frequent.map(({ value, label, count: n }, at) => ({ at, n, name: label ?? String(value) }));
  const title = ({ name, n }: (typeof rows)[number]) => `${name}: ${count(n, "value")}`;
  const fill = ({ name }: (typeof rows)[number]) => (name.startsWith("(unknown") ? "var(--warning)" : "var(--bar)");
  const color = { type: "identity" } as const;
  if (rows.length > MOST_ROWS) {
    // Few of the bars can be named, so the one that is named is the tallest.
    const tallest = rows.reduce((a, b) => (b.n > a.n ? b : a));
    const isLeft = tallest.at < rows.length / 2;
    const caption = `${clipped(tallest.name, Math.floor(width / LETTER / 2) - 4)} ${percent(tallest.n, total)}`;
    const marks = [
      Plot.barY(rows, { x: "at", y: "n", fill, title }),
      Plot.text([tallest], { x: "at", y: "n", text: () => caption, dy: -7, dx: isLeft ? -3 : 3, textAnchor: isLeft ? "start" : "end" }),
      Plot.ruleY([0], { stroke: "var(--line)" }),
    ];
    return { ...FRAME, marginTop: 14, marginBottom: 4, color, x: { axis: null }, marks };
  }
  const longest = Math.min(Math.max(...rows.map(({ name }) => name.length)), 14);
  return {
    color,
    marginTop: 0,
    marginBottom: Math.max(0, 5 - rows.length) * 17,
    marginLeft: 12 + 5.8 * longest,
    marginRight: 36,
    x: { axis: null },
    y: { label: null, tickSize: 0, tickPadding: 6, padding: 0.22, tickFormat: (at: number) => clipped(rows[at]?.name ?? "", 14) },
    marks: [
      Plot.barX(rows, { y: "at", x: "n", fill, title }),
      Plot.text(rows, { y: "at", x: "n", text: ({ n }) => percent(n, total), dx: 4, textAnchor: "start" }),
    ],
  };
}

export function Distribution({ figures, isTime }: { figures: Figures; isTime: boolean }) {
  const { name, numbers, frequent } = figures;
  if (numbers) return <Chart label={`Histogram of ${name}`} data={numbers} draw={(width) => histogram(numbers.histogram, isTime, width)} />;
  if (frequent?.length)
    return (
      <Chart
        label={`Most common values of ${name}`}
        data={[frequent, figures.count]}
        draw={(width) => bars(frequent, figures.count, width)}
      />
    );
  return <div class="chart blank">no values to draw</div>;
}

/** The share of each side's values in each bin. */
export function Comparison({ name, bins }: { name: string; bins: DriftBin[] }) {
  const draw = (width: number): Plot.PlotOptions => {
    const nameOf = (at: number) =>
      bins[at]?.low !== undefined && Number(bins[at].label) === bins[at].low ? short(bins[at].low) : (bins[at]?.label ?? "");
    const shares = (["baseline", "current"] as const).flatMap((side) => {
      const total = bins.reduce((sum, bin) => sum + bin[side], 0);
      return bins.map((bin, at) => ({
        at,
        side,
        share: bin[side] / Math.max(total, 1),
        title: `${bin.label}: ${percent(bin[side], total)}`,
      }));
    });
    const letters = bins.length <= MOST_ROWS ? Math.max(Math.floor(width / bins.length / 6.5), 3) : 10;
    const room = 12 + 6 * Math.min(Math.max(...bins.map((_, at) => nameOf(at).length)), letters);
    const step = bins.length <= MOST_ROWS ? 1 : Math.ceil((bins.length * room) / width);
    return {
      ...FRAME,
      fx: {
        label: null,
        axis: "bottom",
        padding: 0.2,
        ticks: bins.map((_, at) => at).filter((at) => at % step === 0),
        tickFormat: (at: number) => clipped(nameOf(at), letters),
        tickPadding: 5,
      },
      x: { axis: null, padding: 0 },
      color: { domain: ["baseline", "current"], range: ["var(--neutral)", "var(--second)"] },
      marks: [Plot.barY(shares, { fx: "at", x: "side", y: "share", fill: "side", title: "title" })],
    };
  };
  return <Chart label={`${name} in both files`} data={bins} draw={draw} />;
}
