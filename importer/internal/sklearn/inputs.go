package sklearn

import (
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// dictionary is the kind of an input that holds an object.
const dictionary = "dictionary"

// input is a column of the data, with what the steps that read it demand.
type input struct {
	key string
	draft.Type
	used, required, finite bool
	tellsNone              bool // some step treats None and NaN differently
	refusesNone            bool // a vectorizer reads it, and must not take None for a word
	keepsNone              bool // an imputer fills NaN, and not None
	values                 json.Value
	numbers                string // of a dictionary: the input that reads its values
}

// firstStep returns the step that sees the data's own columns.
func firstStep(s *step) *step {
	for _, entry := range s.members() {
		if s.class != "ColumnTransformer" && entry.Kind() == json.Object {
			return firstStep(entry)
		}
	}
	return s
}

// readInputs returns the frame that the transformer is given. Without names of its own, it takes the keys that have types.
func (m *mapper) readInputs(root *step, typed []string) (in frame) {
	first := firstStep(root)
	keys := first.fitted.Get("feature_names_in_").Texts()
	if columns := m.source.Get("columns"); columns.Exists() {
		keys = columns.Texts()
	}
	switch n, counted := first.fitted.Get("n_features_in_").Int(); {
	case len(keys) > 0:
	case len(typed) > 0:
		keys = typed
	case counted && n <= mostScalars:
		for i := range int(n) {
			keys = append(keys, "x"+strconv.Itoa(i))
		}
	case first.class == "FeatureHasher" || first.class == "DictVectorizer":
		keys = []string{"features"}
	default:
		keys = []string{"text"}
	}
	m.Reserve(keys...)
	for _, key := range typed {
		if !slices.Contains(keys, key) {
			m.Notes = append(m.Notes, fault.Sprintf("a type is given for %q, which is not one of the source's columns", key))
		}
	}
	for _, key := range keys {
		t, known := m.stated[key]
		if !known {
			t, known = m.implied[key]
			if !known {
				t.Kind = "float64"
			}
		}
		column := &input{key: key, Type: t}
		b := block{feature: key, stem: key, kind: t.Kind, held: t.Kind, width: 1, slots: []string{key}, raw: column, gaps: []*input{column}}
		if t.Width > 1 && t.Kind != "string" {
			b.width = t.Width
			b.vector = true
			b.slots = nil
		}
		if key == "" {
			root.refuse("a column has no name", "Name it, and fit again.")
		}
		m.inputs, in.blocks = append(m.inputs, column), append(in.blocks, b)
	}
	return in
}

// imply notes the type that a step shows a block's input to have.
func (m *mapper) imply(b block, t draft.Type) {
	if b.raw == nil {
		return
	}
	if _, known := m.implied[b.raw.key]; !known {
		m.implied[b.raw.key] = t
	}
}

// kindOf returns the kind of a category, or "" for None and NaN.
func kindOf(v json.Value) string {
	switch {
	case !v.Exists() || isNaN(v):
		return ""
	case v.Kind() == json.String:
		return "string"
	case v.Kind() == json.Bool:
		return "bool"
	}
	if _, err := strconv.ParseInt(v.String(), 10, 64); err == nil {
		return "int64"
	}
	return "float64"
}

// declareInputs writes the inputs that are used. In the columns named, the source's frame turns None into NaN.
func (m *mapper) declareInputs(noneIsMissing []string) {
	var unfilled []string
	for _, in := range m.inputs {
		if !in.used {
			continue
		}
		t := in.Type
		entries := in.Kind == dictionary
		if entries {
			t = draft.Type{Kind: "string", List: true}
		}
		text := t.Kind == "string"
		none := text && in.tellsNone && !in.refusesNone && !slices.Contains(noneIsMissing, in.key)
		if none && in.keepsNone {
			unfilled = append(unfilled, in.key)
		}
		m.Input(in.key, t, "part", json.If(entries, "keys"), "required", json.If(in.required, true), "finite", json.If(in.finite && t.IsFloat(), true),
			"values", in.values, "not_missing", json.If(text, []string{"empty"}), "null_value", json.If(none, m.none))
	}
	if len(unfilled) > 0 {
		m.Notes = append(m.Notes, fault.Sprintf(`in %q a null is Python's None, which SimpleImputer does not fill; an absent key is filled. `+
			`To fill both, remove the input's "null_value"`, unfilled))
	}
}
