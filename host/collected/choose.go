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
	Semantic host.Semantic // Semantic is empty if the column is left out.
	Type     string
	Why      string
}

// Choose turns an inferred draft into the features that [Create] takes. The semantics replace those that it would choose.
func Choose(draft *host.Draft, semantics map[string]string) (features []byte, choices []Choice, err error) {
	spec, err := json.Parse(string(draft.Spec))
	if err != nil {
		return nil, nil, err
	}
	// These give each column's input, and that input's name.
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
			hint := fault.Choose(name, slices.Sorted(maps.Keys(inputs)))
			return nil, nil, fault.New(fault.Usage, "the data has no column %q with values", name).WithHint("%s", hint)
		}
		if !slices.Contains(core.Semantics(), semantics[name]) {
			hint := fault.Choose(semantics[name], core.Semantics())
			return nil, nil, fault.New(fault.Usage, "%q is not a semantic", semantics[name]).WithHint("%s", hint)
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

// choose gives a column the semantic that suits its inferred input.
func choose(name, why string, input json.Value) Choice {
	c := Choice{Name: name, Semantic: host.Categorical, Why: why}
	kind := input.Get("type").Text()
	isFloat := strings.HasPrefix(kind, "float")
	isList := input.Get("list").True()
	hasShape := input.Get("shape").Exists()
	isQuantity := kind == "int64" && input.Get("warn").Get("max").Exists() // Inference gives codes no range.
	switch {
	case !input.Exists() || isFloat && isList:
		c.Semantic = ""
	case isList || hasShape && !isFloat:
		c.Semantic = host.CategoricalSet
	case kind == "bool":
		c.Semantic = host.Boolean
	case kind == "timestamp":
		c.Why = "dates, kept exactly"
	case isFloat && !hasShape && blursInFloat32(input.Get("warn")):
		c.Why = "large whole numbers that float32 would run together"
	case isFloat || isQuantity:
		c.Semantic = host.Numerical
	}
	return c
}

// blursInFloat32 reports whether whole numbers have a range in which float32 has few values, and not all of them.
func blursInFloat32(seen json.Value) bool {
	low, _ := seen.Get("min").Float()
	high, _ := seen.Get("max").Float()
	const fewValues = 4096
	areWhole := low == math.Trunc(low) && high == math.Trunc(high)
	step := max(-low, high) / (1 << 24) // A float32 has 24 bits, so its neighbours are about this far apart.
	return areWhole && step > 1 && (high-low)/step < fewValues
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
	coerce := kind == "string" && (inferred != "string" || input.Get("coerce").True())
	definition := json.Members("semantic", string(semantic), "type", kind, "coerce", json.If(coerce, true))
	if semantic == host.CategoricalSet {
		keys = append(keys, "separator")
	}
	for _, key := range keys {
		definition = definition.With(key, input.Get(key))
	}
	return definition
}
