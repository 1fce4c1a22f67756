package json

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// Of makes a value from nil, a bool, string, int, int32, int64, uint64, float32,
// float64 or Value, or a slice of Value, string, int, int64, float32 or float64.
// NaN and the infinities become the strings that [Value.Float] reads, and integers
// that JavaScript would round become the strings that [Value.Int] reads.
func Of(x any) Value { return Raw(appendAny(nil, x)) }

// Raw takes text that the caller has written as JSON, and will not change.
func Raw(text []byte) Value { return Value{raw: raw.View(text)} }

// List makes an array of anything that [Of] takes.
func List(items ...any) Value { return Raw(appendList(nil, items)) }

// Members makes an object from keys and values in turn, leaving out absent values.
func Members(keysAndValues ...any) Value {
	b := Builder{append(make([]byte, 0, 16*len(keysAndValues)+2), '{')}
	for i := 0; i < len(keysAndValues); i += 2 {
		b.Add(keysAndValues[i].(string), keysAndValues[i+1])
	}
	return Raw(append(b.text, '}'))
}

// If returns x as a value if the condition holds, and else an absent value.
func If(condition bool, x any) Value {
	if !condition {
		return Value{}
	}
	return Of(x)
}

// With returns the object with key set to x, in its old place if it had one.
// An absent x removes the key.
func (v Value) With(key string, x any) Value {
	var b Builder
	found := false
	for c := v.Walk(); c.Next(); {
		if name := c.Key.Text(); name != key {
			b.Add(name, c.Value)
		} else {
			b.Add(key, x)
			found = true
		}
	}
	if !found {
		b.Add(key, x)
	}
	return b.Object()
}

// Builder makes an object one member at a time. The zero Builder is ready.
type Builder struct{ text []byte }

// Add appends a member, unless x is an absent value.
func (b *Builder) Add(key string, x any) {
	if v, ok := x.(Value); ok && v.raw == "" {
		return
	}
	if len(b.text) == 0 {
		b.text = append(b.text, '{')
	} else if len(b.text) > 1 {
		b.text = append(b.text, ',')
	}
	b.text = appendAny(append(AppendString(b.text, key), ':'), x)
}

// Object returns the members added so far.
func (b *Builder) Object() Value { return Value{raw: "{" + string(b.text[min(1, len(b.text)):]) + "}"} }

func appendAny(dst []byte, x any) []byte {
	const safe = 1<<53 - 1
	switch v := x.(type) {
	case nil:
		return append(dst, "null"...)
	case Value:
		if v.raw == "" {
			return append(dst, "null"...)
		}
		return append(dst, v.raw...)
	case bool:
		return strconv.AppendBool(dst, v)
	case string:
		return AppendString(dst, v)
	case int:
		return appendAny(dst, int64(v))
	case int32:
		return appendAny(dst, int64(v))
	case int64:
		if v < -safe || v > safe {
			return AppendString(dst, strconv.FormatInt(v, 10))
		}
		return strconv.AppendInt(dst, v, 10)
	case uint64:
		if v > safe {
			return AppendString(dst, strconv.FormatUint(v, 10))
		}
		return strconv.AppendUint(dst, v, 10)
	case float32:
		return AppendFloat(dst, float64(v), 32)
	case float64:
		return AppendFloat(dst, v, 64)
	case []Value:
		return appendList(dst, v)
	case []string:
		return appendList(dst, v)
	case []int:
		return appendList(dst, v)
	case []int64:
		return appendList(dst, v)
	case []float32:
		return appendList(dst, v)
	case []float64:
		return appendList(dst, v)
	}
	panic("json: a value of this type cannot be written")
}

func appendList[T any](dst []byte, items []T) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendAny(dst, item)
	}
	return append(dst, ']')
}

// AppendFloat writes the shortest decimal that reads back as x at that many bits.
// NaN and the infinities are written as strings, and negative zero as -0.0.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	switch {
	case x != x || math.IsInf(x, 0):
		return append(fault.AppendFloat(append(dst, '"'), x, bits), '"')
	case x == 0 && math.Signbit(x):
		return append(dst, "-0.0"...)
	}
	return fault.AppendFloat(dst, x, bits)
}

// AppendString writes text as a JSON string, with U+FFFD for bytes that are not UTF-8.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(slices.Grow(dst, len(text)+16), '"')
	for at := 0; ; {
		dst, at = appendPlain(dst, text, at)
		if at == len(text) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		at += size
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ' || 0x7f <= r && r < 0xa0:
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// appendPlain copies printable ASCII, with its quotes escaped, while dst has room. It returns where in text it stopped.
func appendPlain(dst []byte, text string, at int) ([]byte, int) {
	room := dst[:cap(dst)]
	n := len(dst)
	for ; at < len(text) && n+1 < len(room) && text[at]-' ' < 0x7f-' '; at, n = at+1, n+1 {
		if text[at] == '"' || text[at] == '\\' {
			room[n] = '\\'
			n++
		}
		room[n] = text[at]
	}
	return room[:n], at
}
