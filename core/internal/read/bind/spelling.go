package bind

import (
	"bytes"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/text"
)

// Fold appends the spelling that all the spellings of a name share. It drops letter case, what
// stands between words, and the "[]" that forms put after the name of a list.
func Fold(dst []byte, name string) []byte {
	start := len(dst)
	for _, r := range name {
		if r > ' ' && r != '_' && r != '-' && r != '\u00a0' {
			dst = utf8.AppendRune(dst, text.LowerRune(r))
		}
	}
	if bytes.HasSuffix(dst[start:], []byte("[]")) {
		return dst[:len(dst)-len("[]")]
	}
	return dst
}

// shortestMisspelt is the fewest characters of a name that can be misspelt. Shorter
// ones, such as "x" and "y" or "id" and "ip", are one slip apart by chance.
const shortestMisspelt = 3

// isSlip reports whether one character added, dropped or changed, or two neighbours swapped, turn one folded
// name into another. Names that differ only in digits, such as "line1" and "line2", are different names.
func isSlip(a, b []rune) bool {
	if len(a) > len(b)+1 || len(b) > len(a)+1 {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	if !isSwap && (len(a) > 1 || len(b) > 1) {
		return false
	}
	return !allDigits(a) || !allDigits(b)
}

func allDigits(name []rune) bool {
	for _, r := range name {
		if r < '0' || r > '9' {
			return false
		}
	}
	return true
}
