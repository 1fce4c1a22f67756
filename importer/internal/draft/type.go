package draft

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core"
)

// Type is the type of an input.
type Type struct {
	Kind  string // as a pipeline file spells it
	Width int    // 0 if none is stated; 0 and 1 both make a scalar
	List  bool
	// Min and Max bound an integer of fewer bits than its Kind has. Max is otherwise 0.
	Min, Max int64
}

// synonyms are the names of the types in a data frame.
var synonyms = map[string]string{"object": "string", "str": "string", "string list": "string[]"}

// narrowIntegers are the types that a pipeline reads as wider ones, with bounds.
var narrowIntegers = map[string]Type{
	"int8":   {Kind: "int32", Min: math.MinInt8, Max: math.MaxInt8},
	"int16":  {Kind: "int32", Min: math.MinInt16, Max: math.MaxInt16},
	"uint8":  {Kind: "int32", Max: math.MaxUint8},
	"uint16": {Kind: "int32", Max: math.MaxUint16},
	"uint32": {Kind: "int64", Max: math.MaxUint32},
}

var typeSyntax = regexp.MustCompile(`^(\w+)(\[([1-9]\d{0,5})?\])?$`)

// ParseType reads "int64", "float32[3]", "string[]", or "dictionary", which is no input's own kind.
func ParseType(text string) (Type, error) {
	m := typeSyntax.FindStringSubmatch(cmp.Or(synonyms[text], text))
	if m == nil || !slices.Contains(core.TypeNames(), m[1]) && narrowIntegers[m[1]].Kind == "" && text != "dictionary" {
		return Type{}, fmt.Errorf("%q is not a type: expected one of %s, then [N] for a vector or [] for a list", text, strings.Join(core.TypeNames(), ", "))
	}
	t := narrowIntegers[m[1]]
	t.Kind = cmp.Or(t.Kind, m[1])
	t.Width, _ = strconv.Atoi(m[3])
	t.List = m[2] == "[]"
	return t, nil
}

// IsFloat reports whether the values are floats.
func (t Type) IsFloat() bool { return strings.HasPrefix(t.Kind, "float") }

// IsInteger reports whether the values are integers.
func (t Type) IsInteger() bool { return strings.Contains(t.Kind, "int") }

// IsScalar reports whether a row has one value.
func (t Type) IsScalar() bool { return !t.List && t.Width <= 1 }

// String spells the type as [ParseType] reads it.
func (t Type) String() string {
	switch {
	case t.List:
		return t.Kind + "[]"
	case t.Width > 1:
		return fmt.Sprintf("%s[%d]", t.Kind, t.Width)
	}
	return t.Kind
}
