package main

import (
	_ "embed"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// frame is the part of the schema that no registry describes.
//
//go:embed frame.json
var frame string

var paramSchemas = map[op.ParamType]string{
	op.Any:       `{}`,
	op.Number:    `{"type": ["number", "string"], "pattern": "^-?Infinity$"}`,
	op.PerSlot:   `{"type": ["number", "array", "string"], "pattern": "^(-?Infinity|NaN)$"}`,
	op.Integer:   `{"type": ["integer", "string"], "pattern": "^-?[0-9]+$"}`,
	op.Flag:      `{"type": "boolean"}`,
	op.Text:      `{"type": "string"}`,
	op.Choice:    `{"type": "string"}`,
	op.List:      `{"type": "array"}`,
	op.Table:     `{"type": ["array", "object", "string"]}`,
	op.Reference: `{"type": ["string", "array"], "items": {"type": ["string", "null"]}}`,
}

func parse(text string) json.Value {
	v, err := json.Parse(text)
	if err != nil {
		panic(err)
	}
	return v
}

// set returns an object with x at the end of a path of keys.
func set(object json.Value, x any, path ...string) json.Value {
	if len(path) > 1 {
		x = set(object.Get(path[0]), x, path[1:]...)
	}
	return object.With(path[0], x)
}

func pipelineSchema() json.Value {
	var names, docs []string
	var cases []json.Value
	for _, def := range op.All() {
		names = append(names, def.Name)
		docs = append(docs, def.Doc)
		is := json.Members("properties", json.Members("op", json.Members("const", def.Name)), "required", []string{"op"})
		cases = append(cases, json.Members("if", is, "then", featureSchema(def)))
	}
	schema := parse(frame)
	input := schema.Get("definitions").Get("input").Get("properties")
	for c := schema.Get("definitions").Get("rules").Get("properties").Walk(); c.Next(); {
		input = input.With(c.Key.Text(), c.Value)
	}
	schema = set(schema, set(input, column.KindNames, "type", "enum"), "definitions", "input", "properties")
	schema = set(schema, spec.Layouts, "definitions", "output", "properties", "layout", "enum")
	schema = set(schema, names, "definitions", "feature", "properties", "op", "enum")
	schema = set(schema, docs, "definitions", "feature", "properties", "op", "enumDescriptions")
	schema = set(schema, cases, "definitions", "feature", "allOf")
	return set(schema, spec.Version, "properties", "skewless", "const")
}

func featureSchema(def *op.Def) json.Value {
	properties := parse(`{"op": {}, "description": {"type": "string"}}`)
	var required []string
	inputs := parse(`{"description": "The inputs or features to read.", "type": "array", "items": {"type": "string"}, "minItems": 1}`)
	switch {
	case def.OneOrMany:
		properties = properties.With("input", inputs.With("type", []string{"string", "array"})).With("inputs", inputs)
	case def.Many:
		required = append(required, "inputs")
		properties = properties.With("inputs", inputs)
	case def.Inputs == nil:
		required = append(required, "input")
		properties = properties.With("input", parse(`{"description": "The input or feature to read.", "type": "string"}`))
	}
	feature := objectSchema(def.Doc, properties, required, def.Params)
	if def.Fit != nil {
		feature = set(feature, objectSchema("How the learned parameters are fitted.", json.Members(), nil, def.FitParams), "properties", "fit")
	}
	return feature
}

func objectSchema(doc string, properties json.Value, required []string, params []op.Param) json.Value {
	for _, p := range params {
		schema := parse(paramSchemas[p.Type]).With("description", p.Doc).With("enum", json.If(p.Choices != nil, p.Choices))
		if p.Default != "" {
			schema = schema.With("default", parse(p.Default))
		}
		properties = properties.With(p.Name, schema)
		if p.Required {
			required = append(required, p.Name)
		}
	}
	return json.Members("description", doc, "type", "object", "properties", properties,
		"required", json.If(required != nil, required), "additionalProperties", false)
}
