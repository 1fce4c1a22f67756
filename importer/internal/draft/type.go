package draft

import (
	"cmp"
	"fmt"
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
}

// synonyms are the names of the types in a data frame.
var synonyms = map[string]string{"object": "string", "str": "string", "string list": "string[]"}

var typeSyntax = regexp.MustCompile(`^(\w+)(\[([1-9]\d{0,5})?\])?$`)

// ParseType reads "int64", "float32[3]", "string[]", or "dictionary", which is no input's own kind.
func ParseType(text string) (Type, error) {
	m := typeSyntax.FindStringSubmatch(cmp.Or(synonyms[text], text))
	if m == nil || !slices.Contains(core.TypeNames(), m[1]) && text != "dictionary" {
		return Type{}, fmt.Errorf("%q is not a type: expected one of %s, then [N] for a vector or [] for a list", text, strings.Join(core.TypeNames(), ", "))
	}
	width, _ := strconv.Atoi(m[3])
	return Type{Kind: m[1], Width: width, List: m[2] == "[]"}, nil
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
