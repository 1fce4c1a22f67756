package literal

// A byte below the start of a range wraps around when that is subtracted, so one comparison tests both ends.

func isDigit(c byte) bool { return c-'0' <= 9 }

func isCapital(c byte) bool { return c-'A' < 26 }

func isLetter(c byte) bool { return (c|lowerCase)-'a' < 26 }

func isVisibleASCII(c byte) bool { return c-'!' < 0x80-'!' }

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// lowerCase is the bit by which a small letter differs from its capital.
const lowerCase = 0x20

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// isWord reports whether text is a lower-case word, in any letter case.
func isWord(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, c := range text {
		if isCapital(c) {
			c |= lowerCase
		}
		if c != word[i] {
			return false
		}
	}
	return true
}
