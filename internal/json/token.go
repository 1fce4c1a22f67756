package json

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/skewless/skewless/internal/raw"
)

// lowerCase is the bit by which a small letter differs from its capital.
const lowerCase = 0x20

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
		end = at + 1 // No digit may follow a leading zero.
	}
	if end < len(text) && text[end] == '.' {
		if fraction := skipDigits(text, end+1); fraction > end+1 {
			end = fraction
		}
	}
	if end+1 < len(text) && text[end]|lowerCase == 'e' {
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
	for at < len(text) && '0' <= text[at] && text[at] <= '9' {
		at++
	}
	return at
}

// StringLength returns the length, quotes included, of the JSON string that starts
// text. If it is malformed, n is where, and expected says what should be there.
func StringLength(text string) (n int, expected string) {
	for n = skipPlain(text, 1); n < len(text); n++ {
		c := text[n]
		switch {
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
	const eachByte = 0x0101010101010101
	const topBits = 0x80 * eachByte
	for ; at+8 <= len(text); at += 8 {
		word := raw.Word(text, at)
		// A byte gets its top bit when more is taken from it than it holds. The exclusive or turns the
		// byte that is sought into 0. A borrow may mark later bytes too, but only the first mark is used.
		quotes := (word ^ eachByte*'"') - eachByte
		backslashes := (word ^ eachByte*'\\') - eachByte
		controls := word - eachByte*' '
		found := (quotes | backslashes | controls | word) & topBits
		if found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	return at
}

// AppendUnescaped decodes the inside of a well-formed JSON string. Half a
// surrogate pair becomes U+FFFD, as it does when JavaScript encodes a string.
func AppendUnescaped(dst []byte, text string) []byte {
	at := 0
	for at < len(text) {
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
		letter := c | lowerCase
		switch {
		case '0' <= c && c <= '9':
			r = r<<4 | rune(c-'0')
		case 'a' <= letter && letter <= 'f':
			r = r<<4 | rune(letter-'a'+10)
		default:
			return 0, 0
		}
	}
	return r, 6
}
