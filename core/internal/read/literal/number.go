// Package literal reads values from text. It is the one rule for CSV cells, JSON
// numerals and form fields, so that a value means the same however it arrives.
//
// Each reader returns what it expected, worded to follow "expected", or "" if all is well.
package literal

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Style settles the spellings that can be read in two ways.
type Style struct {
	Decimal   byte   // The decimal mark is '.' or ',', or 0 if it is not stated.
	DateOrder string // It is "dmy" or "mdy", or "" if it is not stated.

	// DecimalComma is [batch.Chunk.DecimalComma]. Where Decimal is unstated,
	// it makes 1,234 a fraction and 1.234 ambiguous, in place of the reverse.
	DecimalComma bool

	// Zone is where a time without an offset was read off the clock. If it is nil, that is UTC.
	Zone interface{ FromLocal(clock int64) int64 }
}

// The problems of text that is well formed, but needs a [Style].
const (
	AmbiguousNumber = `a number with one reading: its comma or point may mark decimals or thousands (give the input "decimal": "," or "decimal": ".")`
	AmbiguousDate   = `a date with one reading: the day or the month may come first (give the input "date_order": "dmy" or "mdy")`
)

const (
	aNumber      = "a number"
	aWholeNumber = "a whole number"
)

// Float reads a decimal number, correctly rounded, or NaN or an infinity by name.
func Float(text []byte, s Style) (x float64, expected string) {
	var quick [1]float64
	cell := batch.Cells{Tags: []batch.Tag{batch.Field}, Bits: []uint64{batch.Span(0, len(text))}, Text: text}
	if Floats(quick[:], &cell, 0, s) == 1 {
		return quick[0], ""
	}
	var buffer [40]byte
	text, sign := unsigned(text)
	switch {
	case isWord(text, "nan"):
		return column.NaN64(), ""
	case isWord(text, "inf") || isWord(text, "infinity"):
		return math.Inf(sign), ""
	}
	plain, expected := appendPlain(buffer[:0], text, s, aNumber)
	if expected != "" {
		return 0, expected
	}
	x, err := strconv.ParseFloat(raw.View(plain), 64)
	if err != nil {
		return 0, "a number that fits float64"
	}
	return math.Copysign(x, float64(sign)), ""
}

// Int reads a whole number exactly. It may have a float's spelling, as 260.0 and 1e3 do.
func Int(text []byte, s Style) (n int64, expected string) {
	var quick [1]int64
	cell := batch.Cells{Tags: []batch.Tag{batch.Field}, Bits: []uint64{batch.Span(0, len(text))}, Text: text}
	if Ints(quick[:], &cell, 0) == 1 {
		return quick[0], ""
	}
	const inRange = "a whole number that fits int64"
	size, sign, expected := whole(text, s, inRange)
	if size > math.MaxInt64+flag(sign < 0) { // There is one more negative number than there are positive ones.
		return 0, inRange
	}
	return int64(size) * int64(sign), expected
}

// Uint is [Int] for unsigned numbers.
func Uint(text []byte, s Style) (n uint64, expected string) {
	const inRange = "a whole number that fits uint64"
	n, sign, expected := whole(text, s, inRange)
	if sign < 0 && n != 0 {
		return 0, inRange
	}
	return n, expected
}

// Bool reads true, false, yes, no, their initials, 1 or 0, in any letter case.
func Bool(text []byte) (value bool, expected string) {
	text = Trim(text)
	for i, word := range [...]string{"true", "false", "1", "0", "yes", "no", "t", "f", "y", "n", "1.0", "0.0"} {
		if isWord(text, word) {
			return i%2 == 0, "" // The words are true and false in turn.
		}
	}
	return false, "true or false"
}

// whole reads the size and the sign of a whole number. If the size does not fit, it expects inRange.
func whole(text []byte, s Style, inRange string) (size uint64, sign int, expected string) {
	var buffer [40]byte
	text, sign = unsigned(text)
	plain, expected := appendPlain(buffer[:0], text, s, aWholeNumber)
	if expected != "" {
		return 0, sign, expected
	}
	places := countDigits(plain) // This counts the digits before the point, once the exponent has moved it.
	digits := plain[:places]
	rest := plain[places:]
	if len(rest) > 0 && rest[0] == '.' {
		n := countDigits(rest[1:])
		digits = append(digits, rest[1:1+n]...)
		rest = rest[1+n:]
	}
	if len(rest) > 0 {
		exponent, _ := strconv.ParseInt(raw.View(rest[1:]), 10, 32) // One that is out of range comes back as the nearest in range.
		places += int(exponent)
	}
	// Zeros follow the digits as far as the point, unless the number is 0 however many there are.
	for i := 0; i < len(digits) || i < places && size != 0; i++ {
		var digit uint64
		if i < len(digits) {
			digit = uint64(digits[i] - '0')
		}
		if i >= places {
			if digit != 0 {
				return 0, sign, aWholeNumber
			}
			continue
		}
		high, low := bits.Mul64(size, 10)
		size = low + digit
		if high != 0 || size < low {
			return 0, sign, inRange
		}
	}
	return size, sign, ""
}
