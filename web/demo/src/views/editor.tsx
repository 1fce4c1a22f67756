import { type CompletionContext, type CompletionResult, snippet } from "@codemirror/autocomplete";
import { json, jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { effect } from "@preact/signals";
import { basicSetup } from "codemirror";
import { useEffect, useRef } from "preact/hooks";
import type { Problem } from "../model.js";
import { nodeAt } from "../pipeline-text.js";
import { analysis, isOld, problem } from "../results.js";
import { suggestionsAt } from "../schema.js";
import { editor as chosenEditor, selected } from "../state.js";
import { text, write } from "../work.js";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px", color: "var(--ink)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-line": { paddingLeft: "calc(6px + 8ch)", textIndent: "-8ch" }, // A wrapped line hangs under its start.
  ".cm-gutters": { background: "var(--panel)", color: "var(--faint)", border: "none" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "var(--wash)" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "var(--selection)" },
  ".cm-tooltip, .cm-panels": { background: "var(--panel)", color: "var(--ink)", border: "1px solid var(--line)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
  ".cm-completionInfo": { fontFamily: "var(--sans)" },
  ".cm-foldPlaceholder": { background: "var(--wash)", border: "none" },
});

const colors = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--ink)" },
  { tag: tags.string, color: "var(--accent)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--second)" },
  { tag: [tags.separator, tags.brace, tags.squareBracket], color: "var(--muted)" },
]);

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/"\w*/)) return null;
  const suggestions = await suggestionsAt(context.state.doc.toString(), context.pos);
  const start = suggestions[0]?.from;
  if (start === undefined) return null;
  return {
    from: context.state.sliceDoc(start, start + 1) === '"' ? Math.min(start + 1, context.pos) : start,
    options: suggestions.map(({ label, about, from, to, snippet: template }) => ({
      label: label.replace(/^"|"$/g, ""),
      ...(about && { info: about }),
      apply: (view, completion) => snippet(template.replace(/\$(\d+)/g, "#{$1}"))(view, completion, from, to),
    })),
  };
}

/** Types over a selection. Left to itself, Chromium would add inline styles, which the content security policy reports. */
function typeOver(event: InputEvent, view: EditorView): boolean {
  const { from, to } = view.state.selection.main;
  const typed = event.data;
  if (event.inputType !== "insertText" || from === to || !typed) return false;
  const insert = () => view.state.update(view.state.replaceSelection(typed), { userEvent: "input.type", scrollIntoView: true });
  if (!view.state.facet(EditorView.inputHandler).some((handler) => handler(view, from, to, typed, insert))) view.dispatch(insert());
  return true;
}

/** Places the core's error on the token at its line and column. */
function diagnostic(state: EditorState, { line = 1, column = 1, message }: Problem): Diagnostic {
  const { from: start, to: end } = state.doc.line(Math.min(line, state.doc.lines));
  const from = Math.min(start + column - 1, end);
  return { from, to: Math.min(syntaxTree(state).resolveInner(from, 1).to, end), severity: "error", message };
}

const keyAt = (source: string, path: string[]) => nodeAt(source, path)?.parent?.children?.[0];

/** Places an error in the text: where the core says, or else at each input whose column the data lacks. */
function diagnostics(state: EditorState, found: Problem | undefined): Diagnostic[] {
  if (found?.code === "spec" && found.line !== undefined) return [diagnostic(state, found)];
  const report = found?.report ?? (isOld.peek() ? undefined : analysis.peek()?.report);
  const source = state.doc.toString();
  return (report?.violations ?? []).flatMap(({ rule, order, message, hint = "" }) => {
    const name = rule === "column" ? nodeAt(source, ["inputs"])?.children?.[order - 1]?.children?.[0] : undefined;
    const place = name && (nodeAt(source, ["inputs", name.value, "column"]) ?? name);
    const whole = message.includes(hint) ? message : `${message}. ${hint}`;
    return place ? [{ from: place.offset, to: place.offset + place.length, severity: "error" as const, message: whole }] : [];
  });
}

/** Gives the editor another text by changing only what differs, so that the cursor goes there and the rest stays in place. */
function replaceText(editor: EditorView, given: string): void {
  const before = editor.state.doc.toString();
  const after = given.replace(/\r\n?/g, "\n");
  if (before === after) return;
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let shared = 0;
  while (from + shared < shorter && before[before.length - 1 - shared] === after[after.length - 1 - shared]) shared++;
  const end = after.length - shared;
  const changes = { from, to: before.length - shared, insert: after.slice(from, end) };
  editor.dispatch({ changes, userEvent: "replace", ...(editor.hasFocus && { selection: { anchor: end }, scrollIntoView: true }) });
}

function reveal(editor: EditorView, name: string): void {
  const source = editor.state.doc.toString();
  const key = keyAt(source, ["features", name]) ?? keyAt(source, ["inputs", name]);
  if (!key) return;
  editor.dispatch({ selection: { anchor: key.offset + 1, head: key.offset + key.length - 1 } });
  // Only the editor scrolls: on a phone it is below the card that was pressed.
  editor.scrollDOM.scrollTo({ top: editor.lineBlockAt(key.offset).top - editor.scrollDOM.clientHeight / 3 });
}

let mounted: EditorView | undefined;

/** Opens the text at the place of its first error. */
export function showError(): void {
  chosenEditor.value = "Text";
  requestAnimationFrame(() => {
    const [first] = mounted ? diagnostics(mounted.state, problem.peek()) : [];
    if (first) mounted?.dispatch({ selection: { anchor: first.from }, effects: EditorView.scrollIntoView(first.from, { y: "center" }) });
    mounted?.focus();
  });
}

export function Editor() {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // In a shadow root the editor's styles are a constructed sheet, which the content security policy allows.
    const root = (host.current as HTMLDivElement).attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      extensions: [
        basicSetup,
        // The page has one history, so the editor's own stays empty.
        EditorState.transactionExtender.of(() => ({ annotations: Transaction.addToHistory.of(false) })),
        json(),
        jsonLanguage.data.of({ autocomplete: complete }),
        lintGutter(),
        theme,
        syntaxHighlighting(colors),
        EditorView.lineWrapping,
        EditorView.domEventHandlers({ beforeinput: typeOver }),
        EditorView.contentAttributes.of({ "aria-label": "Pipeline file" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((change) => change.isUserEvent("replace"))) write("typing", state.doc.toString(), true);
        }),
      ],
    });
    mounted = editor;
    effect(() => replaceText(editor, text.value));
    effect(() => {
      void [problem.value, analysis.value];
      queueMicrotask(() => editor.dispatch(setDiagnostics(editor.state, diagnostics(editor.state, problem.peek()))));
    });
    effect(() => {
      if (selected.value !== undefined) reveal(editor, selected.value);
    });
  }, []);
  return <div class="editor" ref={host} />;
}
