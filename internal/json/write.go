package json

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
)

func appendAny(dst []byte, x any) []byte {
	const safe = 1<<53 - 1 // JavaScript may round an integer that is larger.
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
		dst = append(dst, '"')
		dst = fault.AppendFloat(dst, x, bits)
		return append(dst, '"')
	case x == 0 && math.Signbit(x):
		return append(dst, "-0.0"...)
	}
	return fault.AppendFloat(dst, x, bits)
}

// AppendString writes text as a JSON string, with U+FFFD for bytes that are not UTF-8.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = slices.Grow(dst, len(text)+16)
	dst = append(dst, '"')
	at := 0
	for {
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
	for at < len(text) && n+1 < len(room) && isPrintable(text[at]) {
		c := text[at]
		if c == '"' || c == '\\' {
			room[n] = '\\'
			n++
		}
		room[n] = c
		n++
		at++
	}
	return room[:n], at
}

// isPrintable tests both ends of the range at once, since a byte below the space wraps around.
func isPrintable(c byte) bool { return c-' ' <= '~'-' ' }
