package collected

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
)

// Choice says how one column is collected.
type Choice struct {
	Name     string
	Semantic host.Semantic // empty if the column is left out
	Type     string
	Why      string
}

// Choose turns an inferred draft into the features that [Create] takes. The semantics replace those that it would choose.
func Choose(draft *host.Draft, semantics map[string]string) (features []byte, choices []Choice, err error) {
	spec, err := json.Parse(string(draft.Spec))
	if err != nil {
		return nil, nil, err
	}
	inputs := map[string]json.Value{}
	names := map[string]string{}
	for c := spec.Get("inputs").Walk(); c.Next(); {
		column := c.Key.Text()
		if c.Value.Get("column").Exists() {
			column = c.Value.Get("column").Text()
		}
		inputs[column] = c.Value
		names[column] = c.Key.Text()
	}
	for _, name := range slices.Sorted(maps.Keys(semantics)) {
		if !inputs[name].Exists() {
			return nil, nil, fault.New(fault.Usage, "the data has no column %q with values", name).WithHint("%s", fault.Choose(name, slices.Sorted(maps.Keys(inputs))))
		}
		if !slices.Contains(core.Semantics(), semantics[name]) {
			return nil, nil, fault.New(fault.Usage, "%q is not a semantic", semantics[name]).WithHint("%s", fault.Choose(semantics[name], core.Semantics()))
		}
	}
	var all json.Builder
	for _, column := range draft.Columns {
		input := inputs[column.Name]
		choice := choose(column.Name, column.Why, input)
		if asked, ok := semantics[column.Name]; ok {
			choice.Semantic = host.Semantic(asked)
			choice.Why = "as asked"
		}
		if choice.Semantic != "" {
			definition := define(choice.Semantic, input)
			choice.Type = definition.Get("type").Text()
			all.Add(names[column.Name], definition)
		}
		choices = append(choices, choice)
	}
	return []byte(all.Object().String()), choices, nil
}

func choose(name, why string, input json.Value) Choice {
	c := Choice{Name: name, Semantic: host.Categorical, Why: why}
	kind := input.Get("type").Text()
	isFloat := strings.HasPrefix(kind, "float")
	switch {
	case !input.Exists() || isFloat && input.Get("list").True():
		c.Semantic = ""
	case input.Get("list").True() || input.Get("shape").Exists() && !isFloat:
		c.Semantic = host.CategoricalSet
	case kind == "bool":
		c.Semantic = host.Boolean
	case kind == "timestamp":
		c.Why = "dates, kept exactly"
	case isFloat && !input.Get("shape").Exists() && blursInFloat32(input.Get("warn")):
		c.Why = "large whole numbers that float32 would run together"
	case isFloat || kind == "int64" && input.Get("warn").Get("max").Exists(): // codes are given no range
		c.Semantic = host.Numerical
	}
	return c
}

// blursInFloat32 reports whether whole numbers have a range in which float32 has few values, and not all of them.
func blursInFloat32(seen json.Value) bool {
	low, _ := seen.Get("min").Float()
	high, _ := seen.Get("max").Float()
	step := max(-low, high) / (1 << 24)
	return low == math.Trunc(low) && high == math.Trunc(high) && step > 1 && (high-low)/step < 4096
}

// define keeps those of an inferred input's settings that suit a semantic.
func define(semantic host.Semantic, input json.Value) json.Value {
	inferred := input.Get("type").Text()
	kind := "string"
	keys := []string{"column", "missing"}
	numeric := strings.HasPrefix(inferred, "float") || inferred == "int64" || input.Get("unit").Exists()
	switch {
	case semantic == host.Numerical:
		kind = "float32"
		keys = append(keys, "decimal", "shape")
	case semantic == host.Boolean:
		kind = "bool"
	case numeric:
		kind = "int64"
		keys = append(keys, "decimal")
	}
	definition := json.Members("semantic", string(semantic), "type", kind,
		"coerce", json.If(kind == "string" && (inferred != "string" || input.Get("coerce").True()), true))
	if semantic == host.CategoricalSet {
		keys = append(keys, "separator")
	}
	for _, key := range keys {
		definition = definition.With(key, input.Get(key))
	}
	return definition
}
