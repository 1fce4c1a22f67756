package fault

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/skewless/skewless/internal/raw"
)

// Sprintf stands in for package fmt, which would add a quarter to the module's size.
// %q quotes a string as [Quote] does, %% is a percent sign, and any other verb
// prints a string, number, bool, error, Stringer or []string in its plain form.
func Sprintf(format string, args ...any) string {
	out := make([]byte, 0, len(format)+64)
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			out = append(out, format[i])
			continue
		}
		i++
		if format[i] == '%' || len(args) == 0 {
			out = append(out, '%')
			continue
		}
		out = append(out, render(args[0], format[i] == 'q')...)
		args = args[1:]
	}
	return raw.View(out)
}

func render(arg any, quoted bool) string {
	text := "?"
	switch v := arg.(type) {
	case string:
		text = v
	case []byte:
		text = string(v)
	case []string:
		return renderList(v, quoted)
	case int:
		text = strconv.Itoa(v)
	case int32:
		text = strconv.Itoa(int(v))
	case int64:
		text = strconv.FormatInt(v, 10)
	case uint32:
		text = strconv.FormatUint(uint64(v), 10)
	case uint64:
		text = strconv.FormatUint(v, 10)
	case float32:
		text = string(AppendFloat(nil, float64(v), 32))
	case float64:
		text = string(AppendFloat(nil, v, 64))
	case bool:
		text = strconv.FormatBool(v)
	case error:
		text = v.Error()
	case interface{ String() string }:
		text = v.String()
	}
	if quoted {
		return Quote(text)
	}
	return text
}

func renderList(items []string, quoted bool) string {
	const shown = 12
	text := ""
	for i, item := range items {
		if i == shown {
			return text + " and " + strconv.Itoa(len(items)-shown) + " more"
		}
		if i > 0 {
			text += ", "
		}
		text += render(item, quoted)
	}
	return text
}

// AppendFloat writes the shortest decimal that reads back as x, with an
// exponent only where JavaScript would use one.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	size := max(x, -x)
	switch {
	case x != x:
		return append(dst, "NaN"...)
	case size > math.MaxFloat64:
		if x < 0 {
			dst = append(dst, '-')
		}
		return append(dst, "Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}

// Quote puts users' text in a message: cut to a readable length, with anything
// that a terminal would obey, or that is not UTF-8, spelled as an escape.
func Quote(text string) string {
	const longest = 80
	const hex = "0123456789abcdef"
	out := make([]byte, 0, min(len(text), longest)+8)
	out = append(out, '"')
	at := 0
	for shown := 0; at < len(text); shown++ {
		if shown == longest {
			out = append(out, "…"...)
			break
		}
		c := text[at]
		if ' ' <= c && c <= '~' && c != '"' && c != '\\' {
			out = append(out, c)
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r == utf8.RuneError && size == 1:
			out = append(out, '\\', 'x', hex[c>>4], hex[c&15])
		case steersTerminal(r):
			out = append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			out = append(out, text[at:at+size]...)
		}
		at += size
	}
	return raw.View(append(out, '"'))
}

// steersTerminal reports control characters and the marks that reorder text.
func steersTerminal(r rune) bool {
	isControl := r < 0x20 || 0x7f <= r && r < 0xa0
	breaksOrReorders := 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
	return isControl || breaksOrReorders
}
