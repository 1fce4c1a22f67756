// A pipeline's model: its predictions over the data, and its prediction for one row with each input's share.
import type { Description } from "../../../../js/src/index.js";
import { count, percent, short, valuesText } from "../format.js";
import type { Analysis, Output, TracedNode } from "../model.js";
import { isExample } from "../served.js";
import { data } from "../work.js";
import { Distribution } from "./charts.js";

const outputNamed = ({ outputs }: Description, name: string): Output | undefined => outputs.find((output) => output.name === name);

/** How many inputs' shares are listed one by one. */
const MOST_SHARES = 12;
const BASE = "(base)";

export function Predictions({ analysis }: { analysis: Analysis }) {
  const { description, figures, score } = analysis;
  const prediction = outputNamed(description, "prediction");
  const probabilities = outputNamed(description, "probabilities");
  if (!prediction) return null;
  const charts = [
    { title: "Predictions", figures: figures.find(({ name }) => name === prediction.from) },
    probabilities?.width === 2
      ? {
          title: `Probability of class ${probabilities.slots?.[1]}`,
          figures: figures.find(({ name }) => name === probabilities.from),
        }
      : undefined,
  ];
  if (figures.length === 0) return null;
  return (
    <article class="card feature predictions" aria-label="The model">
      {charts.map(
        (chart) =>
          chart?.figures && (
            <div key={chart.title}>
              <strong>{chart.title}</strong>
              <Distribution figures={chart.figures} isTime={false} />
            </div>
          ),
      )}
      <div>
        <strong>{score ? `Score against ${score.label}` : "Score"}</strong>
        <dl class="measures">
          {score?.measures.map(({ name, value }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{Math.abs(value) < 10 && Math.abs(value) >= 0.01 ? value.toFixed(3) : short(value)}</dd>
            </div>
          ))}
        </dl>
        <small>
          {score
            ? `On ${count(score.rows, "row")}. Rows that the model was trained on flatter it.`
            : "It is shown once the data has the label, and that is chosen."}
        </small>
        {analysis.learned && !isExample(data.value) && (
          <small class="warning">
            Some features are learned from the open file. Unless the model was trained on that file, it may misread them.
          </small>
        )}
        {score && score.unmatched > 0 && (
          <small class="warning"> In {count(score.unmatched, "row")} the label is none of the model's classes.</small>
        )}
      </div>
    </article>
  );
}

/** The slots of a vector are named "0:age" and so on where a model has a score for each class. */
function sharesOf(reasons: TracedNode, classIndex: number): { name: string; value: number }[] {
  const all = reasons.values.map(({ name = "", text }) => ({ name, value: Number(text) }));
  if (!all.every(({ name }) => /^\d+:/.test(name)) || classIndex < 0) return all;
  const prefix = `${classIndex}:`;
  return all.filter(({ name }) => name.startsWith(prefix)).map(({ name, value }) => ({ name: name.slice(prefix.length), value }));
}

const signed = (value: number) => `${value > 0 ? "+" : ""}${short(value)}`;

function Shares({ reasons, classIndex, toward }: { reasons: TracedNode; classIndex: number; toward: string | undefined }) {
  const all = sharesOf(reasons, classIndex);
  const shares = all.filter(({ name }) => name !== BASE).sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
  const largest = Math.abs(shares[0]?.value ?? 1);
  const unlisted = shares.length - MOST_SHARES + reasons.total - reasons.values.length;
  return (
    <table class="shares" aria-label="Each input's share">
      <caption>
        <small>
          How each input moves the score{toward !== undefined && ` of class ${toward}`}, from a base of{" "}
          {short(all.find(({ name }) => name === BASE)?.value ?? 0)}
        </small>
      </caption>
      <tbody>
        {shares.slice(0, MOST_SHARES).map(({ name, value }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td class="bar">
              <span class={value > 0 ? "up" : "down"} style={{ width: `${(50 * Math.abs(value)) / largest}%` }} />
            </td>
            <td>{signed(value)}</td>
          </tr>
        ))}
        {unlisted > 0 && (
          <tr>
            <td colSpan={3}>
              <small>and {count(unlisted, "other input")}</small>
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

/** How many classes' probabilities are listed. */
const MOST_CLASSES = 5;

export function Prediction({ description, traced }: { description: Description; traced: ReadonlyMap<string, TracedNode> }) {
  const nodeOf = (name: string) => traced.get(outputNamed(description, name)?.from ?? "");
  const prediction = nodeOf("prediction");
  if (!prediction) return null;
  const classes = outputNamed(description, "probabilities")?.slots ?? [];
  const chances = (nodeOf("probabilities")?.values ?? []).map(({ slot = 0, text }) => ({ slot, chance: Number(text) }));
  chances.sort((a, b) => b.chance - a.chance);
  const classIndex = chances[0]?.slot ?? -1;
  const reasons = traced.get("reasons");
  const hasOneScore = nodeOf("score")?.width === undefined || nodeOf("score")?.width === 1;
  return (
    <article class="card prediction" aria-label="Prediction">
      <header>
        <span>Prediction</span>
        <output>{valuesText(prediction).replace(/^"(.*)"$/, "$1")}</output>
      </header>
      <p class="kind">
        {chances
          .slice(0, MOST_CLASSES)
          .map(({ slot, chance }) => `${classes[slot]}: ${percent(chance, 1)}`)
          .join(" · ")}
      </p>
      {reasons && <Shares reasons={reasons} classIndex={hasOneScore ? -1 : classIndex} toward={classes[hasOneScore ? 1 : classIndex]} />}
    </article>
  );
}
