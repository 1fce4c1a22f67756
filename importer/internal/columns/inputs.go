package columns

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// input is a key of TensorFlow's features.
type input struct {
	draft.Type
	name    string
	dense   bool   // TensorFlow was given it as a dense tensor.
	numeric string // The shape and default of the numeric column that declared it.
}

// declareInputs takes the columns that say most about a key first, as a cross's raw key says nothing.
func (m *importer) declareInputs(columns []*column) {
	var all []*column
	var walk func([]*column)
	walk = func(columns []*column) {
		for _, c := range columns {
			walk(c.parts)
			all = append(all, c)
		}
	}
	walk(columns)
	for _, c := range all {
		if known, ok := parameters[c.class]; ok {
			m.RefuseUnknown(c.place(), c.config, known)
		}
		if c.class == "NumericColumn" {
			m.declareNumeric(c)
		}
	}
	for _, c := range all {
		switch c.class {
		case "HashedCategoricalColumn", "VocabularyListCategoricalColumn", "VocabularyFileCategoricalColumn":
			m.declareList(c, c.name, c.text("dtype"))
		case "IdentityCategoricalColumn":
			m.declareList(c, c.name, "int64")
		case "WeightedCategoricalColumn":
			m.declareList(c, c.text("weight_feature_key"), cmp.Or(c.text("dtype"), "float32"))
		}
	}
	for _, c := range all {
		if _, known := m.inputs[c.name]; known || c.class != rawKey {
			continue
		}
		if _, stated := m.Types[c.name]; !stated {
			m.Notes = append(m.Notes, fmt.Sprintf("the crossed key %q is read as text; if it holds integers, pass --type %q", c.name, c.name+"=int64"))
		}
		m.declareList(c, c.name, cmp.Or(m.Types[c.name].Kind, "string"))
	}
}

// typeOf returns the type that is stated for a key, or else the column's.
func (m *importer) typeOf(c *column, key, dtype string) draft.Type {
	own, err := draft.ParseType(dtype)
	if err != nil {
		m.refuse(c, "Use float32, float64, an integer type or string.", "its dtype is %q", dtype)
	}
	t, known := m.Types[key]
	if in, declared := m.inputs[key]; declared {
		t = in.Type
		known = true
	}
	if !known {
		return own
	}
	takesFloats := c.class == "NumericColumn" || c.class == "WeightedCategoricalColumn" || c.class == rawKey
	conflicts := (t.Kind == "string") != (own.Kind == "string") || t.IsFloat() && !takesFloats
	if err == nil && conflicts {
		m.refuse(c, "Give each type a key of its own.", "it reads %q as %s, but that key is %s", key, own.Kind, t.Kind)
	}
	return t
}

func (m *importer) declareNumeric(c *column) {
	t := m.typeOf(c, c.name, c.text("dtype"))
	t.List = false
	t.Width = 1
	for _, size := range draft.Flatten(c.config.Get("shape")) {
		n, ok := size.Int()
		if !ok || n < 1 || n > 1<<20/int64(t.Width) {
			m.refuse(c, "Its sizes must be above 0, with a product of at most 1048576.", "its shape has the size %s", size.Describe())
			n = 1
		}
		t.Width *= int(n)
	}
	if c.config.Get("normalizer_fn").Exists() {
		m.refuse(c, `Import it without one, then add a "standardize", "rescale" or "expr" feature.`, "its normalizer_fn is Python code")
	}
	var standard json.Value
	if values := draft.Flatten(c.config.Get("default_value")); len(values) > 1 {
		standard = draft.Portable(json.Of(values))
	} else if len(values) == 1 {
		standard = draft.Portable(values[0])
	}
	numeric := fmt.Sprint(t.Width, standard.String())
	if in, declared := m.inputs[c.name]; declared && in.numeric != numeric {
		m.refuse(c, "Give each a key of its own.", "another column reads this key with another shape or default_value")
	}
	name := m.Input(c.name, t, "required", json.If(!standard.Exists(), true), "default", standard, "not_missing", draft.NotMissing(t))
	m.inputs[c.name] = input{Type: t, name: name, dense: true, numeric: numeric}
}

// declareList declares a key that may have any number of values, unless a width is stated for it.
func (m *importer) declareList(c *column, key, dtype string) {
	t := m.typeOf(c, key, dtype)
	if _, declared := m.inputs[key]; !declared {
		t.List = t.Width == 0
		m.inputs[key] = input{Type: t, name: m.Input(key, t, "not_missing", draft.NotMissing(t)), dense: m.Feed == "dense"}
	}
}

// sparse returns the values of a key as a categorical column has them: a dense tensor loses its padding.
func (m *importer) sparse(key string, padding any) string {
	in := m.inputs[key]
	if !in.dense || slices.Contains([]string{"uint64", "bool"}, in.Kind) {
		return in.name
	}
	if in.Kind == "string" {
		padding = ""
	}
	return m.Feature(key+"_values", "drop", "input", in.name, "values", json.List(padding))
}
