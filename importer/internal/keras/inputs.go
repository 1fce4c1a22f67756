package keras

import (
	"cmp"
	"fmt"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// declareInputs gives each key its stated type, or else the one that its layers imply.
func (m *importer) declareInputs(layers []*layer, isKey func(*layer, string) bool) {
	var keys []string
	implied := map[string]draft.Type{}
	for _, l := range layers {
		for _, key := range l.inputs {
			if !isKey(l, key) {
				continue
			}
			t, seen := implied[key]
			if !seen {
				keys = append(keys, key)
			}
			own := impliedType(l)
			if own.IsInteger() { // A layer of floats takes integers too, but not the reverse.
				t.Kind = own.Kind
			}
			implied[key] = draft.Type{Kind: cmp.Or(t.Kind, own.Kind), Width: max(t.Width, own.Width), List: t.List || own.List}
		}
	}
	for _, key := range keys {
		t, stated := m.Types[key]
		guess := implied[key]
		if !stated && guess.Kind == "" {
			m.Notes = append(m.Notes, fmt.Sprintf("the key %q is read as text; if it holds numbers, pass --type %q or float32", key, key+"=int64"))
		}
		t.Kind = cmp.Or(t.Kind, guess.Kind, "string")
		if t.Width == 0 && !t.List {
			t.Width = guess.Width
			t.List = guess.List && guess.Width <= 1
		}
		name := m.Input(key, t, "required", json.If(!t.List, true), "not_missing", draft.NotMissing(t))
		m.inputs[key] = value{Type: t, name: name}
	}
}

func impliedType(l *layer) (t draft.Type) {
	switch l.class {
	case "TextVectorization":
		return draft.Type{Kind: "string"}
	case "StringLookup", "IntegerLookup", "CategoryEncoding":
		t.Kind = "int64"
		if l.class == "StringLookup" && !l.params.Get("invert").True() {
			t.Kind = "string"
		}
	case "Normalization", "Rescaling", "Discretization", "Identity", "TFDIdentity", "Concatenate":
		t.Kind = "float32"
		for _, key := range []string{"mean", "scale", "offset"} {
			t.Width = max(t.Width, len(draft.Flatten(l.state(key))))
		}
	case "Hashing":
		if l.params.Get("mask_value").Kind() == json.Number {
			t.Kind = "int64"
		}
	}
	t.List = l.mode() != "int" && l.mode() != "one_hot"
	return t
}
