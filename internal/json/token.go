package json

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/skewless/skewless/internal/raw"
)

// NumberLength returns the length of the JSON number that starts text, or 0.
func NumberLength(text string) int {
	at := 0
	if at < len(text) && text[at] == '-' {
		at++
	}
	end := skipDigits(text, at)
	if end == at {
		return 0
	}
	if text[at] == '0' {
		end = at + 1
	}
	if end < len(text) && text[end] == '.' {
		if fraction := skipDigits(text, end+1); fraction > end+1 {
			end = fraction
		}
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		at = end + 1
		if text[at] == '+' || text[at] == '-' {
			at++
		}
		if exponent := skipDigits(text, at); exponent > at {
			end = exponent
		}
	}
	return end
}

func skipDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// StringLength returns the length, quotes included, of the JSON string that starts
// text. If it is malformed, n is where, and expected says what should be there.
func StringLength(text string) (n int, expected string) {
	for n = skipPlain(text, 1); n < len(text); n++ {
		switch c := text[n]; {
		case c == '"':
			return n + 1, ""
		case c == '\\':
			_, size := escape(text[n:])
			if size == 0 {
				return min(n+1, len(text)), `an escape such as \n or \u00e9`
			}
			n += size - 1
		case c < ' ':
			return n, "a closing quote"
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[n:])
			if r == utf8.RuneError && size == 1 {
				return n, "UTF-8 text"
			}
			n += size - 1
		}
	}
	return n, "a closing quote"
}

// skipPlain skips the inside of a string, eight bytes at a time, up to a byte that is a quote,
// a backslash, a control character or not ASCII, or up to the last few.
func skipPlain(text string, at int) int {
	const ones = 0x0101010101010101
	const tops = 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		w := raw.Word(text, at)
		if found := (((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones) | (w - ones*' ') | w) & tops; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	return at
}

// AppendUnescaped decodes the inside of a well-formed JSON string. Half a
// surrogate pair becomes U+FFFD, as it does when JavaScript encodes a string.
func AppendUnescaped(dst []byte, text string) []byte {
	for at := 0; at < len(text); {
		if text[at] != '\\' {
			dst = append(dst, text[at])
			at++
			continue
		}
		r, size := escape(text[at:])
		at += size
		if utf16.IsSurrogate(r) {
			low, size := escape(text[at:])
			r = utf16.DecodeRune(r, low)
			if r != utf8.RuneError {
				at += size
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// escape decodes the escape that starts text; its size is 0 if there is none.
func escape(text string) (r rune, size int) {
	const letters = `"\/bfnrt`
	const meanings = "\"\\/\b\f\n\r\t"
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	for i := range len(letters) {
		if text[1] == letters[i] {
			return rune(meanings[i]), 2
		}
	}
	if text[1] != 'u' || len(text) < 6 {
		return 0, 0
	}
	for _, c := range []byte(text[2:6]) {
		switch {
		case c-'0' <= 9:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' <= 5:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, 0
		}
	}
	return r, 6
}
