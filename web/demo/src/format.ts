import type { NodeInfo } from "../../../js/src/index.js";
import type { TracedNode, TracedValue } from "./model.js";

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const whole = (n: number) => WHOLE.format(n);
export const count = (n: number, thing: string) => `${whole(n)} ${thing}${n === 1 ? "" : "s"}`;
export const day = (microseconds: number) => new Date(microseconds / 1000).toJSON()?.slice(0, 10) ?? "";

/** A share, to about two digits. Only all of something reads as 100%. */
export function percent(part: number, of: number): string {
  const share = of === 0 ? 0 : part / of;
  if (share < 0.99 || part >= of) return PERCENT.format(share);
  const decimals = Math.min(Math.ceil(-Math.log10(1 - share) - 1e-9) - 1, 8);
  return `${Math.floor(share * 100 * 10 ** decimals + 1e-6) / 10 ** decimals}%`;
}

/** Spells the ticks of an axis, with the fewest digits that keep each one true to its place. */
export function tickTexts(ticks: number[]): string[] {
  const step = Math.abs((ticks[1] ?? Infinity) - (ticks[0] ?? 0));
  const digits = [3, 4, 5, 6, 7, 8, 9, 12].find((n) => ticks.every((tick) => Math.abs(Number(tick.toPrecision(n)) - tick) <= step / 20));
  return ticks.map((tick) => (digits === 3 ? short(tick) : String(Number(tick.toPrecision(digits ?? 15)))));
}

/** Lists a few names in words. */
export function listed(names: readonly string[], most = 4): string {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${whole(names.length - most + 1)} more`] : names;
  return new Intl.ListFormat("en").format(shown);
}

/** About three digits. */
export function short(x: number): string {
  const size = Math.abs(x);
  if (x !== 0 && (size < 1e-3 || size >= 1e15)) return x.toExponential(1);
  return size >= 1000 && size < 10_000 ? String(Math.round(x)) : SHORT.format(x);
}

export const clipped = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export function typeOf({ type, list, width, buckets }: NodeInfo): string {
  if (type === undefined) return "unfitted";
  return (buckets === undefined ? type : `id<${buckets}`) + (list ? "[]" : width === 1 ? "" : `[${width}]`);
}

/** A value with its label. A long fraction is cut to nine digits, which is all that a float32 has. */
export function valueText({ text, label }: TracedValue): string {
  if (text === undefined) return "missing";
  if (label !== undefined) return `${text} ${label.startsWith("(") ? label : `‹${label}›`}`;
  return /^-?\d+\.\d{10,}(e|$)/.test(text) ? String(Number(Number(text).toPrecision(9))) : text;
}

/** A node's values in a row, on one line. */
export function valuesText({ name, values, total, width }: TracedNode, list = false): string {
  const shown = values
    .slice(0, 6)
    .map((value) => (width === undefined ? valueText(value) : `${value.name?.replace(`${name}=`, "")}: ${valueText(value)}`));
  const all = [...shown, ...(total > shown.length ? [`${whole(total - shown.length)} more`] : [])].join(", ");
  if (width !== undefined) return all || "all 0";
  return list ? `[${all}]` : all;
}
