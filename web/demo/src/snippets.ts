// Code that serves the pipeline. Names and values are written as literals, so they stay text.
import type { Description } from "../../../js/src/index.js";
import type { Output, Trace } from "./model.js";

/** A row, as each column's name and its value in JSON. */
type Request = [column: string, json: string][];

/** The core has spelled each value as it read it, so a number of a German file or a list in one cell means the same in code. */
export function requestOf({ inputs }: Description, trace: Trace | undefined): Request {
  const values = new Map(trace?.nodes.map(({ name, json }) => [name, json]));
  return [...new Map(inputs.filter(({ training }) => !training).map(({ name, column }) => [column, values.get(name) ?? "null"]))];
}

/** The output that a service would answer with. */
function answerOf({ outputs }: Description): Output | undefined {
  const served = outputs.filter(({ training }) => !training);
  return served.find(({ name }) => name === "probabilities") ?? served.find(({ name }) => name === "prediction") ?? served[0];
}

const isWord = (name: string) => /^[A-Za-z]\w*$/.test(name);
const key = (name: string) => (isWord(name) ? name : `[${JSON.stringify(name)}]`);
const member = (name: string) => (isWord(name) ? `.${name}` : key(name));

/** Code for the values of the answer, as an array that JSON can hold. */
function valuesOf(description: Description): string {
  const { name = "x", layout = "dense", type = "" } = answerOf(description) ?? {};
  const field = layout === "dense" || layout === "padded" ? "data" : "values";
  const isBig = type.endsWith("int64") || type === "timestamp";
  return `Array.from(features${member(name)}.${field}${isBig ? ", String" : ""})`;
}

/** In an object's literal, a key "__proto__" would set its prototype. */
const literal = (json: string) => (json.includes('"__proto__"') ? `JSON.parse(${JSON.stringify(json)})` : json);

const JS_START = `// Install the package: run "npm ci && npm pack" in a checkout of skewless, and then here
//   npm install path/to/skewless-0.2.0.tgz
import { load } from "skewless";
import spec from "./pipeline.json" with { type: "json" };

const pipeline = await load(spec);`;

function javaScript(description: Description, request: Request): string {
  return `// Save this as main.mjs beside pipeline.json, and run "node main.mjs".
${JS_START}
const features = pipeline.transform([
  {
${request.map(([column, json]) => `    ${key(column)}: ${literal(json)},`).join("\n")}
  },
]);
console.log(JSON.stringify(${valuesOf(description)}));
`;
}

function worker(description: Description): string {
  return `// Save this as worker.js beside pipeline.json, run "npx wrangler dev worker.js", and POST rows to it as JSON.
${JS_START}

export default {
  async fetch(request) {
    try {
      const features = pipeline.transform({ jsonl: await request.arrayBuffer() });
      return Response.json(${valuesOf(description)});
    } catch (error) {
      if (error.code === "invalid") return Response.json(error.report, { status: 422 });
      if (error.code === "data" || error.code === "limit") return new Response(error.message, { status: 400 });
      throw error;
    }
  },
};
`;
}

const GO_FIELDS: Record<string, string> = {
  float32: "Float32s",
  float64: "Float64s",
  int32: "Int32s",
  int64: "Int64s",
  timestamp: "Int64s",
  uint64: "Uint64s",
  bool: "Bools",
  string: "Strings",
};

function go(description: Description, request: Request): string {
  const { name = "x", type = "float32" } = answerOf(description) ?? {};
  const members = request.map(([column, json]) => `\t${JSON.stringify(column)}: ${json}`).join(",\n");
  const escaped = (text: string) => text.replaceAll("`", "\\u0060").replaceAll("\ufeff", "\\ufeff");
  return `// Save this as main.go beside pipeline.json. With a checkout of skewless at path/to/skewless, run:
//
//	go mod init example
//	go mod edit -replace github.com/skewless/skewless=path/to/skewless
//	go mod tidy && go run .
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/skewless/skewless/host"
)

//go:embed pipeline.json
var spec []byte

const row = \`{
${escaped(members)}
}\`

func main() {
	ctx := context.Background()
	pipeline, err := host.Load(ctx, spec)
	if err != nil {
		log.Fatal(err)
	}
	defer pipeline.Close(ctx)

	features, err := pipeline.TransformBatch(ctx, host.JSON([]byte(row)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(features.Get(${escaped(JSON.stringify(name))}).${GO_FIELDS[type]})
}
`;
}

export const SNIPPETS = { JavaScript: javaScript, Worker: worker, Go: go };
