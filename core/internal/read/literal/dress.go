package literal

import "github.com/skewless/skewless/internal/raw"

// This file has what people put around a value, or in its place.

const noBreakSpace = "\u00a0"

// Trim cuts white space, and the no-break spaces of spreadsheets, from around a value that is not text.
func Trim(text []byte) []byte {
	for {
		switch n := len(text); {
		case n == 0 || text[0]-'!' < 0x80-'!' && text[n-1]-'!' < 0x80-'!':
			return text
		case isSpace(text[0]):
			text = text[1:]
		case isSpace(text[n-1]):
			text = text[:n-1]
		case n > 1 && string(text[:2]) == noBreakSpace:
			text = text[2:]
		case n > 1 && string(text[n-2:]) == noBreakSpace:
			text = text[:n-2]
		default:
			return text
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// GapStrength is 2 for what always marks a gap, 1 for what does only among numbers, dates and booleans, and else 0.
func GapStrength(text []byte) int {
	switch raw.View(Trim(text)) {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", `\N`:
		return 2
	case "-", "--", ".", "na", "n.a.", "NAN", "Null", "None", "none", "nil", "missing", "unknown", "Unknown", "undefined", "#DIV/0!", "#VALUE!":
		return 1
	}
	return 0
}

// unsigned returns a number without its sign, in ASCII. Accountants write -1.50 as (1.50) or 1.50-,
// but bare digits so written may as well be a footnote or a range, and are left to be refused.
func unsigned(text []byte) (rest []byte, sign int) {
	text = narrow(Trim(text))
	if amount := cutAccountantsSign(text); countDigits(amount) < len(amount) {
		return amount, -1
	}
	if len(text) == 1 {
		return text, 1
	}
	return cutSign(text)
}

// cutAccountantsSign returns nil if the text has no such sign.
func cutAccountantsSign(text []byte) []byte {
	switch last := len(text) - 1; {
	case last > 1 && text[0] == '(' && text[last] == ')' && text[1]-'0' <= 9:
		return text[1:last]
	case last > 0 && text[last] == '-' && text[0]-'0' <= 9:
		return text[:last]
	}
	return nil
}

// narrow respells a typographic minus sign at the start, and full-width digits and marks.
func narrow(text []byte) []byte {
	if len(text) < 3 || text[0] != 0xef && string(text[:3]) != "\u2212" {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case i == 0 && c != 0xef:
			plain = append(plain, '-')
			i = i + 2
		case c == 0xef && i+2 < len(text) && text[i+1] == 0xbc && text[i+2]-0x8b <= 0x99-0x8b:
			plain = append(plain, text[i+2]-0x60)
			i = i + 2
		default:
			plain = append(plain, c)
		}
	}
	return plain
}

// advice names the likely reason why text is no number, to follow what was expected.
func advice(text []byte) string {
	switch amount := cutAccountantsSign(text); {
	case len(amount) > 0 && countDigits(amount) == len(amount):
		return " (if this is negative, write it with a minus sign in front)"
	case GapStrength(text) > 0:
		return ` (if this marks a gap, list it under the input's "missing")`
	}
	return ""
}
