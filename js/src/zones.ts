import type { Instance } from "./instance.js";
import type { Limits } from "./protocol.js";

const DAY = 86_400;
/** No zone changed its clock before 1844. */
const FIRST_SECOND = Date.UTC(1840, 0) / 1000;
/** No zone has changed its clock twice within this many seconds. */
const STEP = 3 * DAY;

interface Rules {
  changes: number[];
  offsets: number[];
}

/** Returns a pipeline with the rules of each named time zone that it uses and lacks. They are the platform's. */
export function withZones(instance: Instance, pipeline: Uint8Array, limits?: Limits): Uint8Array {
  instance.call("checkSpec", { bytes: pipeline.length, limits });
  const { names, horizon } = instance.call("lackingZones", {}, pipeline);
  if (names.length === 0) return pipeline;
  const rules = Object.fromEntries(names.map((name) => [name, knownRulesOf(name, horizon)]));
  instance.call("storeZones", { rules, names: Intl.supportedValuesOf("timeZone") }, pipeline);
  return instance.buffer(0).slice();
}

/** Finding a zone's rules takes some 25,000 calls of Intl, and the preview page fits at each edit. */
const known = new Map<string, Rules>();

function knownRulesOf(timeZone: string, lastYear: number): Rules | undefined {
  const key = `${lastYear} ${timeZone}`;
  const rules = known.get(key) ?? rulesOf(timeZone, lastYear);
  if (rules) known.set(key, rules);
  return rules;
}

/** Lists a zone's changes up to the end of a year. Intl tells only the offset at an instant, so they are found by bisection. */
function rulesOf(timeZone: string, lastYear: number): Rules | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", weekday: "narrow" });
  } catch {
    return undefined; // The module words the error, with the place and the nearest name.
  }
  const offsetAt = (second: number) => secondsOf(format.format(second * 1000));
  const lastSecond = Date.UTC(lastYear + 1, 0) / 1000;
  let offset = offsetAt(FIRST_SECOND);
  const rules: Rules = { changes: [], offsets: [offset] };
  for (let before = FIRST_SECOND; before < lastSecond; ) {
    let after = Math.min(before + STEP, lastSecond);
    if (offsetAt(after) !== offset) {
      while (after - before > 1) {
        const middle = Math.floor((before + after) / 2);
        if (offsetAt(middle) === offset) before = middle;
        else after = middle;
      }
      offset = offsetAt(after);
      rules.changes.push(after);
      rules.offsets.push(offset);
    }
    before = after;
  }
  return rules;
}

/** Reads an offset such as "GMT-05:50:36". Plain "GMT" is 0. */
function secondsOf(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+−-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return sign === "+" ? size : 0 - size;
}
