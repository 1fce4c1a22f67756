// What the JSON Schema says about a place in the pipeline's text, for completion and for the controls.
import { getLanguageService, type JSONSchema, TextDocument } from "vscode-json-languageservice";
import pipelineSchema from "../../../docs/pipeline.schema.json" with { type: "json" };

const schema = pipelineSchema as unknown as JSONSchema;
// Any "$schema" in the text is answered with ours, and never fetched.
const service = getLanguageService({ schemaRequestService: async () => JSON.stringify(schema) });
service.configure({ schemas: [{ uri: "skewless:pipeline", fileMatch: ["*"], schema }] });

function parse(text: string) {
  const document = TextDocument.create("file:///pipeline.json", "json", 0, text);
  return { document, json: service.parseJSONDocument(document) };
}

export interface Suggestion {
  label: string;
  /** A snippet in the syntax of the Language Server Protocol. */
  snippet: string;
  about: string | undefined;
  from: number;
  to: number;
}

export async function suggestionsAt(text: string, offset: number): Promise<Suggestion[]> {
  const { document, json } = parse(text);
  const list = await service.doComplete(document, document.positionAt(offset), json);
  return (list?.items ?? []).map(({ label, insertText, textEdit, documentation }) => {
    const range = textEdit && "range" in textEdit ? textEdit.range : undefined;
    return {
      label,
      snippet: textEdit?.newText ?? insertText ?? label,
      about: typeof documentation === "object" ? documentation.value : documentation,
      from: range ? document.offsetAt(range.start) : offset,
      to: range ? document.offsetAt(range.end) : offset,
    };
  });
}

/** Returns the keys that an input or a feature with this definition may have. */
export async function keysOf(section: "inputs" | "features", definition: object): Promise<[string, JSONSchema][]> {
  const before = `{"skewless": 1, "${section}": {"node": `;
  const { document, json } = parse(`${before}${JSON.stringify(definition)}}}`);
  const matches = await service.getMatchingSchemas(document, json);
  const keys = new Map<string, JSONSchema>();
  for (const { node, schema: match } of matches) {
    if (node.offset !== before.length) continue;
    for (const [key, value] of Object.entries(match.properties ?? {})) {
      if (typeof value === "object") keys.set(key, { ...keys.get(key), ...value });
    }
  }
  return [...keys];
}
