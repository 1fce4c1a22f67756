package sklearn

import (
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// This file reads the values of a column that a description holds, such as categories. There null is None, "NaN" is
// NaN and "<NA>" is pandas's NA. A text that is spelled like one of those is wrapped, as in {"text": "NaN"}.

// isNaN reports whether a value is Python's NaN, or pandas's NA.
func isNaN(v json.Value) bool { return v.Text() == "NaN" || v.Text() == "<NA>" }

// unwrapped returns a wrapped text as a plain one, and any other value as it is.
func unwrapped(v json.Value) json.Value {
	if text := v.Get("text"); text.Exists() {
		return text
	}
	return v
}

// kindOf returns the kind of a value, or "" for None and NaN.
func kindOf(v json.Value) string {
	switch {
	case !v.Exists() || isNaN(v):
		return ""
	case unwrapped(v).Kind() == json.String:
		return "string"
	case v.Kind() == json.Bool:
		return "bool"
	}
	if _, err := strconv.ParseInt(v.String(), 10, 64); err == nil {
		return "int64"
	}
	return "float64"
}

// pythonText spells a value as Python's str does.
func pythonText(v json.Value) string {
	switch {
	case v.Text() == "NaN":
		return "nan"
	case unwrapped(v).Kind() == json.String:
		return unwrapped(v).Text()
	case v.Kind() == json.Null:
		return "None"
	case v.Kind() == json.Bool:
		return strings.ToUpper(v.String()[:1]) + v.String()[1:]
	}
	return v.String()
}

// constant returns a value of the source as the pipeline spells it for a block, and notes what it says of the block's input.
func (s *step) constant(b block, v json.Value) json.Value {
	isNone := !v.Exists()
	v = unwrapped(v)
	if isNone {
		v = json.Of(s.none)
	}
	if b.raw != nil {
		b.raw.hasNone = b.raw.hasNone || isNone
	}
	if b.raw != nil && v.Kind() == json.String {
		b.raw.texts[v.Text()] = true
	}
	if v.Kind() == json.String {
		s.imply(b, draft.Type{Kind: "string"})
	} else if v.Kind() == json.Bool {
		s.imply(b, draft.Type{Kind: "bool"})
	}
	if (v.Kind() == json.String) != (b.kind == "string") {
		s.mismatch(fault.Sprintf("%q is %s, but has the value %s", b.name(0), b.kind, v.Describe()), "Give the column one type, and fit again.")
	}
	return v
}
