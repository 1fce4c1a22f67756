import { load } from "skewless";

const form = document.querySelector("form");
const output = form.querySelector("output");

const pipeline = await load(await (await fetch("pipeline.json")).text());
const classes = pipeline.describe().outputs.find(({ name }) => name === "probabilities").slots;
// The reasons have a slot for each field, and then one for the base.
const fields = pipeline.describe().inputs.map(({ column }) => column);

function predict(row) {
  const { prediction, probabilities, reasons } = pipeline.transform([row], { outputs: ["prediction", "probabilities", "reasons"] });
  const [chosen] = prediction.data;
  // The score, and so each reason, counts toward the second class.
  const toward = chosen === classes[1] ? 1 : -1;
  const shares = fields.map((_, slot) => toward * reasons.data[slot]);
  return { chosen, probability: probabilities.data[classes.indexOf(chosen)], field: fields[shares.indexOf(Math.max(...shares))] };
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  try {
    const { chosen, probability, field } = predict(Object.fromEntries(new FormData(form)));
    output.dataset.probability = probability;
    output.value = `This customer ${chosen} (${(100 * probability).toFixed(1)}%). The field that says so most is ${field}.`;
  } catch (error) {
    output.value = error.message;
  }
});
form.querySelector("button").disabled = false;
