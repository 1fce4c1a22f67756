package sklearn

import (
	"math"
	"strconv"
	"strings"

	"github.com/skewless/skewless/internal/json"
)

// This file reads the parameter dtype, and knows NumPy's integers.

// dtype returns the kind of number that the parameter dtype names, and NumPy's name for it if it is an integer or a bool.
func (s *step) dtype() (kind, integer string) {
	name := s.params.Get("dtype").Text()
	switch name {
	case "float32":
		return name, ""
	case "float64", "float", "":
		return "float64", ""
	case "int":
		return "int64", "int64"
	case "bool", "bool_":
		return "bool", "bool"
	}
	if integerBits[name] == 0 {
		s.refuseOption("dtype", "Use float32 or float64.")
		return "float64", ""
	}
	return "int64", name
}

// floatDtype returns the kind that the parameter dtype names, having refused it unless it is a float.
func (s *step) floatDtype() string {
	kind, integer := s.dtype()
	if integer != "" {
		s.refuseOption("dtype", "Use float32 or float64.")
	}
	return floatFor(kind)
}

// integerBits has the size of each of NumPy's integers.
var integerBits = map[string]int{
	"bool": 1, "int8": 8, "uint8": 8, "int16": 16, "uint16": 16, "int32": 32, "uint32": 32, "int64": 64, "uint64": 64,
}

// isSmall reports whether a type of integer is one that NumPy widens to float32 at most.
func isSmall(integer string) bool { return integerBits[integer] > 0 && integerBits[integer] <= 16 }

// greatestOf returns the greatest value of a type of integer.
func greatestOf(integer string) float64 {
	bits := integerBits[integer]
	if strings.HasPrefix(integer, "int") {
		bits--
	}
	return math.Ldexp(1, bits) - 1
}

// requireWithin makes a row invalid if one of the block's values is further from zero than the bound.
func (m *mapper) requireWithin(b block, suffix string, bound float64) {
	m.require(b, suffix, "coalesce(abs(%s), 0) <= "+strconv.FormatFloat(bound, 'f', 0, 64))
}

// counted returns counts that the source keeps in that type of integer, or in floats if that is "".
// A row whose counts would wrap around there is invalid. No text is long enough for that in 32 bits.
func (m *mapper) counted(counts block, integer string) block {
	if isSmall(integer) {
		m.requireInRange(counts, integer)
	}
	counts.dtype = integer
	return counts
}

// requireInRange makes a row invalid if that type of integer cannot hold one of the block's values.
func (m *mapper) requireInRange(b block, integer string) {
	greatest := greatestOf(integer)
	least := -greatest - 1
	if strings.HasPrefix(integer, "uint") {
		least = 0
	}
	m.require(b, "fits_"+integer, "%s >= "+literal(json.Of(least))+" and %s <= "+literal(json.Of(greatest)))
}
