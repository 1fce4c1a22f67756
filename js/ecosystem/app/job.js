// Takes the golden corpus through the package, as corpus/main.go takes it through the Go host.
import { load as loadToServe } from "skewless/serve";

const DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const hex = (array) => Array.from(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), (byte) => DIGITS[byte]).join("");

function bytesOf({ data, values = data, rowSplits, indices, missing = [] }) {
  const isText = Array.isArray(values);
  const marks = isText ? values.map((text) => text === null) : Array.from(missing);
  return [
    isText ? values.map((text) => `${hex(new TextEncoder().encode(text ?? ""))}ff`).join("") : hex(values),
    rowSplits ? hex(rowSplits) : "",
    indices ? hex(indices) : "",
    hex(Uint32Array.from(marks.flatMap((mark, i) => (mark ? [i] : [])))),
  ].join("");
}

/** Returns a result for each case, or else the error that stopped it. */
export async function run({ infer, fit, load }, { files, cases }) {
  const results = [];
  try {
    for (const { name, spec, label, train, serve } of cases) {
      const data = files[serve];
      const { text } = await fit(spec ?? (await infer(files[train], { label })).text, files[train], { onInvalid: "skip" });
      const pipeline = await load(text);
      const { kept, ...features } = pipeline.transform(data, { onInvalid: "skip", allowMissing: true });
      const outputs = Object.values(features).map(bytesOf).join("");
      const served = await loadToServe(text);
      const { kept: _, ...servedFeatures } = served.transform(data, { onInvalid: "skip", allowMissing: true });
      if (Object.values(servedFeatures).map(bytesOf).join("") !== outputs) throw new Error(`${name}: the serving module gives other bytes`);
      served.dispose();
      results.push({
        name,
        pipeline: text,
        invalid: pipeline.validate(data).invalidRows,
        kept: hex(kept),
        outputs,
      });
      pipeline.dispose();
    }
  } catch (error) {
    return { error: `${error}\n${error.stack}` };
  }
  return results;
}
