package json

import (
	"math"
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds of value. Absent is the zero Value, which stands for a key that is not there.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is an immutable JSON value. Its methods are safe on a value of the wrong
// kind, where they return nothing.
type Value struct {
	raw    string
	source *source // It is nil unless the value was parsed.
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.raw == "" {
		return Absent
	}
	return kindsByFirstByte[v.raw[0]]
}

var kindsByFirstByte = [256]Kind{
	'n': Null, 't': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number, '5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}

// Exists reports whether the value is neither absent nor null.
func (v Value) Exists() bool { return v.raw != "" && v.raw[0] != 'n' }

// String returns the value's JSON text.
func (v Value) String() string { return v.raw }

// Offset returns where the value starts in the text given to [Parse].
func (v Value) Offset() int {
	if v.source == nil {
		return 0
	}
	return raw.OffsetIn(v.source.text, v.raw)
}

// True reports whether the value is true.
func (v Value) True() bool { return v.raw == "true" }

// Text returns a string's contents. It shares memory with the parsed text where it can.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	inside := v.raw[1 : len(v.raw)-1]
	plainBytes := skipPlain(v.raw, 1) - 1
	for i := plainBytes; i < len(inside); i++ {
		if inside[i] == '\\' {
			return string(AppendUnescaped(nil, inside))
		}
	}
	return inside
}

// Float reads a number, or one of the strings "NaN", "Infinity" and "-Infinity".
func (v Value) Float() (float64, bool) {
	switch v.raw {
	case `"NaN"`:
		return math.NaN(), true
	case `"Infinity"`:
		return math.Inf(1), true
	case `"-Infinity"`:
		return math.Inf(-1), true
	}
	if v.Kind() != Number {
		return 0, false
	}
	x, err := strconv.ParseFloat(v.raw, 64)
	return x, err == nil
}

// Int reads a whole number exactly. It may be a decimal string, as JavaScript
// needs past 2^53, or have a float's spelling, such as 1e6.
func (v Value) Int() (int64, bool) {
	if n, err := strconv.ParseInt(v.digits(), 10, 64); err == nil {
		return n, true
	}
	x, ok := v.Float()
	if ok && math.Abs(x) < 1<<53 && x == math.Trunc(x) {
		return int64(x), true
	}
	return 0, false
}

// Uint is [Value.Int] for unsigned numbers.
func (v Value) Uint() (uint64, bool) {
	if n, err := strconv.ParseUint(v.digits(), 10, 64); err == nil {
		return n, true
	}
	n, ok := v.Int()
	return uint64(n), ok && n >= 0
}

func (v Value) digits() string {
	if v.Kind() == String {
		return v.Text()
	}
	return v.raw
}

// Get returns an object's member, or an absent value. It scans the object, so
// read a large one with [Value.Walk].
func (v Value) Get(key string) Value {
	if v.Kind() == Object {
		for c := v.Walk(); c.Next(); {
			if c.Key.Text() == key {
				return c.Value
			}
		}
	}
	return Value{}
}

// Pick sets values[i] to the member named keys[i], reading the object once.
func (v Value) Pick(values []Value, keys ...string) {
	for c := v.Walk(); c.Next(); {
		if at := slices.Index(keys, c.Key.Text()); at >= 0 {
			values[at] = c.Value
		}
	}
}

// Items returns an array's items, or an object's values.
func (v Value) Items() []Value {
	var items []Value
	for c := v.Walk(); c.Next(); {
		items = append(items, c.Value)
	}
	return items
}

// Texts returns the contents of an array's strings.
func (v Value) Texts() []string {
	var texts []string
	for c := v.Walk(); c.Next(); {
		texts = append(texts, c.Value.Text())
	}
	return texts
}

// Len counts an array's items or an object's members.
func (v Value) Len() int {
	if large := v.extent(); large != nil {
		return large.items
	}
	n := 0
	for c := v.Walk(); c.Next(); {
		n++
	}
	return n
}

// Describe names the value for a message: a short one by its text, a long one by its kind.
func (v Value) Describe() string {
	const mostShown = 40
	kind := v.Kind()
	switch {
	case kind == Absent:
		return "nothing"
	case kind == Array:
		return "a list"
	case kind == Object:
		return "an object"
	case kind == String:
		return fault.Quote(v.Text())
	case len(v.raw) > mostShown:
		return v.raw[:mostShown] + "…"
	}
	return v.raw
}
