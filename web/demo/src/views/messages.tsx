// The core's messages, with the page's own controls in place of the command's flags.
import { useSignal } from "@preact/signals";
import type { InferOptions } from "../../../../js/src/index.js";
import { infer } from "../editing.js";
import type { DataFile, Reading } from "../model.js";
import { notice, rejected } from "../state.js";
import { once } from "./widgets.js";

/** The answers to what inference may ask, by the flag that its message names. */
const ANSWERS: [flag: string, label: string, choice: InferOptions][] = [
  ["--date-order", "Day first", { dateOrder: "dmy" }],
  ["--date-order", "Month first", { dateOrder: "mdy" }],
  ["--decimal", "Decimal point", { decimal: "." }],
  ["--decimal", "Decimal comma", { decimal: "," }],
];

type Choices = [text: string, value: unknown][];
const named = (...values: string[]): Choices => values.map((value) => [value, value]);

/** The ways of reading a file. One with no choices is typed. */
const READINGS: { key: keyof Reading; flag: string; label: string; choices?: Choices; hint?: string; parse?(text: string): unknown }[] = [
  {
    key: "encoding",
    flag: "--encoding",
    label: "Encoding",
    choices: named("windows-1252", "windows-1250", "windows-1251", "utf-16le", "utf-16be", "shift_jis", "gb18030", "big5", "euc-kr"),
  },
  {
    key: "separator",
    flag: "--separator",
    label: "Separator",
    choices: [...named(",", ";", "|", ":"), ["tab", "\t"], ["space", " "], ...named("spaces")],
  },
  { key: "headerLine", flag: "--header-line", label: "Header line", hint: "found", parse: Number },
  {
    key: "columns",
    flag: "--columns",
    label: "Column names",
    hint: "a, b, c if no header",
    parse: (text) => text.split(",").map((name) => name.trim()),
  },
  {
    key: "quoting",
    flag: "--quoting",
    label: "Quoting",
    choices: [
      ["on", true],
      ["off", false],
    ],
  },
  { key: "emptyRows", flag: "--empty-rows", label: "Empty rows", choices: named("keep", "skip") },
  { key: "verbatim", flag: "--verbatim", label: "Verbatim", choices: [["on", true]] },
  { key: "envelope", flag: "--envelope", label: "JSON envelope", hint: "none" },
];

export const citesReading = (message: string) => READINGS.some(({ flag }) => message.includes(flag));

export function reworded(message: string): string {
  const plain = message
    .replace(/ \((?:the options? [^)]* in code|in code,[^)]*|[^()]*: \w+ in code)\)/g, "")
    .replace(/ ?Say which with --date-order dmy or mdy\./, " Which is it?")
    .replace(/,? and --decimal changes that/, "");
  return READINGS.reduce((text, { flag, label }) => text.replaceAll(flag, `“${label}”`), plain);
}

/** A note or a question of the core's, with a button for each answer. */
export function Note({ message }: { message: string }) {
  return (
    <p class="message warning notice">
      <span>{reworded(message)}</span>
      {ANSWERS.filter(([flag]) => message.includes(flag)).map(([, label, choice]) => (
        <button type="button" key={label} onClick={once(() => infer(choice))}>
          {label}
        </button>
      ))}
    </p>
  );
}

/** The controls for how a file of text is read. */
export function ReadingForm({ file, onRead }: { file: DataFile; onRead(file: DataFile): void }) {
  const reading = useSignal<Record<string, unknown>>({ ...file.reading });
  const set = (key: string, value: unknown) => {
    const { [key]: _, ...others } = reading.value;
    reading.value = value === undefined ? others : { ...others, [key]: value };
  };
  const submit = (event: Event) => {
    event.preventDefault();
    onRead({ ...file, id: `${file.id}${JSON.stringify(reading.value)}`, reading: reading.value });
  };
  return (
    <form class="reading" aria-label={`How to read ${file.name}`} onSubmit={submit}>
      {READINGS.map(({ key, label, choices, hint, parse = String }) => (
        // biome-ignore lint/a11y/noLabelWithoutControl: it holds one of two controls.
        <label key={key}>
          <small>{label}</small>
          {choices ? (
            <select
              value={choices.findIndex(([, value]) => value === reading.value[key])}
              onChange={({ currentTarget }) => set(key, choices[Number(currentTarget.value)]?.[1])}
            >
              <option value={-1}>automatic</option>
              {choices.map(([text], at) => (
                <option key={text} value={at}>
                  {text}
                </option>
              ))}
            </select>
          ) : (
            <input
              defaultValue={String(file.reading[key] ?? "")}
              placeholder={hint}
              onInput={({ currentTarget: { value } }) => set(key, value.trim() === "" ? undefined : parse(value))}
            />
          )}
        </label>
      ))}
      <button type="submit">Read again</button>
    </form>
  );
}

/** What has just happened: a notice, or a file that could not be opened. */
export function Notices() {
  const told = notice.value;
  const failed = rejected.value;
  const take = (act: () => void) =>
    once(() => {
      notice.value = undefined;
      act();
    });
  return (
    <>
      {told && (
        <p class="message info notice" role="alert">
          <span>{told.message}</span>
          {told.offers?.map(({ label, act }) => (
            <button type="button" key={label} onClick={take(act)}>
              {label}
            </button>
          ))}
          <button type="button" class="link" onClick={() => (notice.value = undefined)}>
            Dismiss
          </button>
        </p>
      )}
      {failed && (
        <div class="message error notice" role="alert">
          <span>
            {failed.file.name}: {reworded(failed.problem.message)}
          </span>
          <button type="button" class="link" onClick={() => (rejected.value = undefined)}>
            Dismiss
          </button>
          {failed.isText && <ReadingForm key={failed.file.contents} file={failed.file} onRead={failed.retry} />}
        </div>
      )}
    </>
  );
}
