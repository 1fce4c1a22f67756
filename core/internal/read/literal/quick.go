package literal

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// This file reads whole columns of plainly spelt numbers. Signs, points and gaps come in no order that a processor could
// predict, so the loops do not branch on them. A test is a word that is not 0 if it holds, and several are joined with "|".
// A choice is a mask of all ones or none.

// These sets have a bit for each of their tags.
const (
	textTags = 1<<batch.String | 1<<batch.Field | 1<<batch.Numeral
	gapTags  = 1<<batch.Absent | 1<<batch.Null
)

const (
	nanBits = 0x7ff8000000000000
	// mostDigits is the length of the longest run of digits that cannot overflow a uint64.
	mostDigits = 19
)

// Floats sets dst[i] to cell i, from the given cell on, for as long as cells are text
// in a plain spelling such as -12.5. It returns the index of the first that is not,
// which is for [Float] to read.
func Floats(dst []float64, cells *batch.Cells, from int, s Style) (next int) {
	next, _ = FloatsOrGaps(dst, cells, from, s, false)
	return next
}

// FloatsOrGaps is [Floats] that, if gaps are allowed, also goes on past Absent and Null cells,
// which become NaN. It reports whether there were any.
func FloatsOrGaps(dst []float64, cells *batch.Cells, from int, s Style, allowGaps bool) (next int, gaps bool) {
	tags := cells.Tags
	text := cells.Text
	spans := cells.Bits[:len(tags)]
	dst = dst[:len(tags)]
	takenTags := textTags | gapTags*flag(allowGaps)
	// Where a comma marks decimals, a point is plain only in a JSON numeral.
	tagsWithoutPoint := (textTags &^ (1 << batch.Numeral)) * flag(s.Decimal == ',' || s.DecimalComma)
	var anyGap uint64
	if allowGaps && len(tags)-from >= 8 {
		from, anyGap = wholeNumbers(dst, tags, spans, text, from)
	}
	for i := uint(from); ; i++ {
		// The inner loop takes the cells that fit a word.
		lastStart := uint64(len(text)) - 8
		for ; i < uint(len(tags)); i++ {
			tag := uint64(tags[i] & 63)
			gap := -(uint64(gapTags) >> tag & 1) // This mask is all ones for a gap.
			span := spans[i] &^ gap
			start := span & math.MaxUint32
			size := span>>32 - start
			wrongTag := ^takenTags >> tag & 1
			emptyOrLong := (size - 1) >> 3 &^ gap
			nearEnd := (lastStart - start) >> 63
			if wrongTag|emptyOrLong|nearEnd != 0 {
				break
			}
			word, minus := alignDigits(*raw.AtAs[uint64](text, start), size)

			// One byte may be no digit, and that must be the point.
			marks := nonDigits(word)
			hasPoint := flag(marks != 0)
			pointUnit := marks >> 7 // This is the lowest bit of the point's byte.
			pointByte := pointUnit * 0xff
			beforePoint := pointUnit - hasPoint
			severalMarks := marks & (marks - 1)
			otherMark := word&pointByte ^ pointUnit*('.'^'0')
			noDigits := flag(size == minus+hasPoint)
			refusedPoint := tagsWithoutPoint >> tag & hasPoint
			if (severalMarks|otherMark|noDigits|refusedPoint)&^gap != 0 {
				return int(i), anyGap != 0
			}

			// The digits before the point move up a byte, and take its place.
			digits := word&beforePoint<<8 | word&^(beforePoint|pointByte)
			places := uint64(bits.LeadingZeros64(marks) >> 3 & 7)
			x := decimalBits(eightDigits(digits), places, minus)
			dst[i] = math.Float64frombits(x&^gap | nanBits&gap)
			anyGap |= gap
		}
		if i >= uint(len(tags)) {
			return len(tags), anyGap != 0
		}

		// This cell is longer than a word, or too near the end of the text, so it is read a byte at a time.
		tag := tags[i] & 63
		start := spans[i] & math.MaxUint32
		end := spans[i] >> 32
		if uint64(textTags)>>tag&1 == 0 || end-start-1 >= mostDigits {
			return int(i), anyGap != 0
		}
		var digits, hasPoint, places, wrongByte uint64
		minus := flag(text[start] == '-')
		for _, c := range text[start+minus : end] {
			digit := uint64(c - '0')
			isPoint := flag(c == '.')
			// A byte is wrong if it is neither a digit nor the point, or is a second point.
			wrongByte |= flag(digit > 9) ^ isPoint | hasPoint&isPoint
			// This is digits*10 + digit, but the mask leaves digits as it was at the point.
			digits += (digits*9 + digit) & (isPoint - 1)
			places += hasPoint
			hasPoint |= isPoint
		}
		inexact := digits >> 53
		noDigits := flag(end-start == minus+hasPoint)
		refusedPoint := tagsWithoutPoint >> tag & hasPoint
		if wrongByte|inexact|noDigits|refusedPoint != 0 {
			return int(i), anyGap != 0
		}
		dst[i] = math.Float64frombits(decimalBits(digits, places, minus))
	}
}

// wholeNumbers goes on for as long as cells are gaps or short whole numbers, as all of many columns are.
// That takes less than half the work of one that may have a point. It returns all ones if it met a gap.
func wholeNumbers(dst []float64, tags []batch.Tag, spans []uint64, text []byte, from int) (next int, anyGap uint64) {
	lastStart := uint64(len(text)) - 8
	out := raw.Cast[uint64](dst)[:len(tags)]
	spans = spans[:len(tags)]
	i := uint(from)
	for ; i < uint(len(tags)); i++ {
		// Absent and Null are the two lowest tags, so only for them is the difference negative, and the mask all ones.
		gap := uint64((int64(tags[i]) - int64(batch.Null) - 1) >> 63)
		span := spans[i] &^ gap
		start := span & math.MaxUint32
		size := span>>32 - start
		emptyOrLong := (size - 1) >> 3 &^ gap
		nearEnd := (lastStart - start) >> 63
		wrongTag := ^uint64(textTags|gapTags) >> (tags[i] & 63) & 1
		if emptyOrLong|nearEnd|wrongTag != 0 {
			break
		}
		word, minus := alignDigits(*raw.AtAs[uint64](text, start), size)
		noDigits := (size - minus - 1) >> 63
		if (nonDigits(word)|noDigits)&^gap != 0 {
			break
		}
		x := math.Float64bits(float64(int64(eightDigits(word)))) | minus<<63
		out[i] = x&^gap | nanBits&gap
		anyGap |= gap
	}
	return int(i), anyGap
}

// Ints is [Floats] for whole numbers such as -125, whose value no [Style] changes.
func Ints(dst []int64, cells *batch.Cells, from int) (next int) {
	tags := cells.Tags
	text := cells.Text
	spans := cells.Bits[:len(tags)]
	dst = dst[:len(tags)]
	for i := uint(from); i < uint(len(tags)); i++ {
		start := spans[i] & math.MaxUint32
		end := spans[i] >> 32
		if uint64(1)<<(tags[i]&63)&textTags == 0 {
			return int(i)
		}
		var n, minus, wrongByte uint64
		size := end - start
		emptyOrLong := (size - 1) >> 3
		nearEnd := (uint64(len(text)) - start - 8) >> 63
		if emptyOrLong|nearEnd == 0 {
			var word uint64
			word, minus = alignDigits(*raw.AtAs[uint64](text, start), size)
			wrongByte = nonDigits(word)
			n = eightDigits(word)
		} else {
			if size-1 >= mostDigits {
				return int(i)
			}
			minus = flag(text[start] == '-')
			for _, c := range text[start+minus : end] {
				wrongByte |= flag(c-'0' > 9)
				n = n*10 + uint64(c-'0')
			}
		}
		tooLarge := n >> 63
		noDigits := flag(size == minus)
		if wrongByte|tooLarge|noDigits != 0 {
			return int(i)
		}
		// Flipping every bit and adding 1 negates a number.
		dst[i] = int64(n ^ -minus + minus)
	}
	return len(tags)
}
