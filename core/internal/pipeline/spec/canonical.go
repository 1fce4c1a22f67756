package spec

import (
	"math"
	"slices"
	"strconv"

	"github.com/skewless/skewless/internal/json"
)

// AppendCanonical writes a value in the one spelling that all its spellings share:
// no white space, keys in order, and strings and numbers written afresh.
func AppendCanonical(dst []byte, v json.Value) []byte {
	switch v.Kind() {
	case json.String:
		return json.AppendString(dst, v.Text())
	case json.Number:
		x, _ := v.Float()
		if n, ok := v.Int(); ok && !(x == 0 && math.Signbit(x)) {
			return appendInteger(dst, strconv.FormatInt(n, 10), x)
		}
		if u, ok := v.Uint(); ok && u > 0 {
			return appendInteger(dst, strconv.FormatUint(u, 10), x)
		}
		return json.AppendFloat(dst, x, 64)
	case json.Array:
		dst = append(dst, '[')
		start := len(dst)
		for c := v.Walk(); c.Next(); {
			if len(dst) > start {
				dst = append(dst, ',')
			}
			dst = AppendCanonical(dst, c.Value)
		}
		return append(dst, ']')
	case json.Object:
		var members []string
		for c := v.Walk(); c.Next(); {
			member := append(AppendCanonical(nil, c.Key), ':')
			members = append(members, string(AppendCanonical(member, c.Value)))
		}
		slices.Sort(members)
		dst = append(dst, '{')
		for _, member := range members {
			dst = append(dst, member...)
			dst = append(dst, ',')
		}
		return append(dst, '}')
	}
	return append(dst, v.String()...)
}

// appendInteger quotes an integer past 2^53, since it may as well be written as a string.
func appendInteger(dst []byte, digits string, x float64) []byte {
	if math.Abs(x) >= 1<<53 {
		return json.AppendString(dst, digits)
	}
	return append(dst, digits...)
}

// AppendMeaning writes what an input's keys say, leaving out those that change nothing.
func (in *Input) AppendMeaning(dst []byte, withWarnings bool) []byte {
	dst = json.AppendString(dst, in.Column)
	for _, key := range InputKeys {
		value := in.Fields.Get(key)
		holdsValue := key == "default" || key == "null_value"
		switch {
		case !value.Exists() || key == "description" || key == "column":
		case key == "warn" && !withWarnings:
		case value.String() == "false" && !holdsValue: // An option that is off is the same as none.
		default:
			dst = append(dst, ' ')
			dst = append(dst, key...)
			dst = AppendCanonical(dst, value.Value)
		}
	}
	return dst
}
