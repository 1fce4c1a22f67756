package literal

import "github.com/skewless/skewless/internal/raw"

// This file has what people put around a value, or in its place.

const (
	noBreakSpace       = "\u00a0"
	narrowNoBreakSpace = "\u202f"
	typographicMinus   = "\u2212"
)

// Trim cuts white space, and the no-break spaces of spreadsheets, from around a value that is not text.
func Trim(text []byte) []byte {
	for {
		n := len(text)
		switch {
		case n == 0 || isVisibleASCII(text[0]) && isVisibleASCII(text[n-1]):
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
	text = toASCII(Trim(text))
	amount := cutAccountantsSign(text)
	if countDigits(amount) < len(amount) {
		return amount, -1
	}
	if len(text) == 1 {
		return text, 1 // A lone "-" is kept, so that the advice can take it for a gap.
	}
	return cutSign(text)
}

// cutAccountantsSign returns nil if the text has no such sign.
func cutAccountantsSign(text []byte) []byte {
	last := len(text) - 1
	switch {
	case last > 1 && text[0] == '(' && text[last] == ')' && isDigit(text[1]):
		return text[1:last]
	case last > 0 && text[last] == '-' && isDigit(text[0]):
		return text[:last]
	}
	return nil
}

// toASCII respells a typographic minus sign at the start, and full-width digits and marks.
func toASCII(text []byte) []byte {
	// In UTF-8, the full-width forms of "+" to "9" are these two bytes, and then their ASCII code plus a constant.
	const (
		wideFirst  = 0xef
		wideSecond = 0xbc
		wideShift  = 0x60
	)
	if len(text) < 3 || text[0] != wideFirst && string(text[:3]) != typographicMinus {
		return text
	}
	plain := make([]byte, 0, len(text))
	if text[0] != wideFirst {
		plain = append(plain, '-')
		text = text[len(typographicMinus):]
	}
	for len(text) > 0 {
		isWide := len(text) >= 3 && text[0] == wideFirst && text[1] == wideSecond
		if isWide && '+'+wideShift <= text[2] && text[2] <= '9'+wideShift {
			plain = append(plain, text[2]-wideShift)
			text = text[3:]
		} else {
			plain = append(plain, text[0])
			text = text[1:]
		}
	}
	return plain
}

// advice names the likely reason why text is no number, to follow what was expected.
func advice(text []byte) string {
	amount := cutAccountantsSign(text)
	switch {
	case len(amount) > 0 && countDigits(amount) == len(amount):
		return " (if this is negative, write it with a minus sign in front)"
	case GapStrength(text) > 0:
		return ` (if this marks a gap, list it under the input's "missing")`
	}
	return ""
}
