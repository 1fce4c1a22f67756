package literal

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// Numbers of up to eight bytes are read as one word, without a branch for each digit.
const (
	ones     = 0x0101010101010101
	textTags = 1<<batch.String | 1<<batch.Field | 1<<batch.Numeral
	gapTags  = 1<<batch.Absent | 1<<batch.Null
	nan      = 0x7ff8000000000000
)

var powersOfTen = [32]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// Floats sets dst[i] to cell i, from the given cell on, for as long as cells are text
// in a plain spelling such as -12.5. It returns the index of the first that is not,
// which is for [Float] to read.
func Floats(dst []float64, cells *batch.Cells, from int, s Style) (next int) {
	next, _ = FloatsOrGaps(dst, cells, from, s, false)
	return next
}

// FloatsOrGaps is [Floats] that, if allowed, also goes on past Absent and Null cells,
// which become NaN. It reports whether there were any.
func FloatsOrGaps(dst []float64, cells *batch.Cells, from int, s Style, allowed bool) (next int, gaps bool) {
	tags := cells.Tags
	text := cells.Text
	spans, dst, base := cells.Bits[:len(tags)], dst[:len(tags)], unsafe.Pointer(unsafe.SliceData(text))
	taken := textTags | gapTags*flag(allowed)
	noPoint := (textTags &^ (1 << batch.Numeral)) * flag(s.Decimal == ',' || s.DecimalComma)
	var anyGap uint64
	if allowed && len(tags)-from >= 8 {
		from, anyGap = wholeNumbers(dst, tags, spans, text, from)
	}
	for i := uint(from); ; i++ {
		for lastWord := uint64(len(text)) - 8; i < uint(len(tags)); i++ {
			tag := uint64(tags[i] & 63)
			gap := -(uint64(gapTags) >> tag & 1) // all ones or none, with no branch to mispredict
			span := spans[i] &^ gap
			start := span & math.MaxUint32
			size := span>>32 - span&math.MaxUint32
			if ^taken>>tag&1|(size-1)>>3&^gap|(lastWord-start)>>63 != 0 {
				break
			}
			word, minus := alignDigits(*(*uint64)(unsafe.Add(base, start)), size)
			marks := nonDigits(word)
			unit := marks >> 7
			point := flag(marks != 0)
			before := unit - point
			if (marks&(marks-1)|(word&(unit*0xff)^unit*('.'^'0'))|flag(size == minus+point)|noPoint>>tag&point)&^gap != 0 {
				return int(i), anyGap != 0
			}
			x := quotient(eightDigits(word&before<<8|word&^(before|unit*0xff)), uint64(bits.LeadingZeros64(marks)>>3&7), minus)
			dst[i] = math.Float64frombits(x&^gap | nan&gap)
			anyGap = anyGap | gap
		}
		if i >= uint(len(tags)) {
			return len(tags), anyGap != 0
		}
		tag := tags[i] & 63
		start := spans[i] & math.MaxUint32
		end := spans[i] >> 32
		if uint64(textTags)>>tag&1 == 0 || end-start-1 >= 19 {
			return int(i), anyGap != 0
		}
		var mantissa, point, places, wrong uint64
		minus := flag(text[start] == '-')
		for _, c := range text[start+minus : end] {
			digit := uint64(c - '0')
			isPoint := flag(c == '.')
			wrong |= flag(digit > 9) ^ isPoint | point&isPoint
			mantissa += (mantissa*9 + digit) & (isPoint - 1)
			places += point
			point |= isPoint
		}
		if wrong|mantissa>>53|flag(end-start == minus+point)|noPoint>>tag&point != 0 {
			return int(i), anyGap != 0
		}
		dst[i] = math.Float64frombits(quotient(mantissa, places, minus))
	}
}

// wholeNumbers goes on for as long as cells are gaps or short whole numbers, as all of many columns are.
// That takes less than half the work of one that may have a point. It returns all ones if it met a gap.
func wholeNumbers(dst []float64, tags []batch.Tag, spans []uint64, text []byte, from int) (next int, anyGap uint64) {
	base := unsafe.Pointer(unsafe.SliceData(text))
	lastWord := uint64(len(text)) - 8
	out := raw.Cast[uint64](dst)[:len(tags)]
	i := uint(from)
	for spans = spans[:len(tags)]; i < uint(len(tags)); i++ {
		gap := uint64((int64(tags[i]) - int64(batch.Null) - 1) >> 63)
		span := spans[i] &^ gap
		start := span & math.MaxUint32
		size := span>>32 - span&math.MaxUint32
		if (size-1)>>3&^gap|(lastWord-start)>>63|^uint64(textTags|gapTags)>>(tags[i]&63)&1 != 0 {
			break
		}
		word, minus := alignDigits(*(*uint64)(unsafe.Add(base, start)), size)
		if (nonDigits(word)|(size-minus-1)>>63)&^gap != 0 {
			break
		}
		out[i] = (math.Float64bits(float64(int64(eightDigits(word))))|minus<<63)&^gap | nan&gap
		anyGap = anyGap | gap
	}
	return int(i), anyGap
}

// quotient returns the bits of a decimal. Both operands are exact, so it is correctly rounded.
func quotient(mantissa, places, minus uint64) uint64 {
	return math.Float64bits(float64(int64(mantissa))/powersOfTen[places&31]) | minus<<63
}

// Ints is [Floats] for whole numbers such as -125, whose value no [Style] changes.
func Ints(dst []int64, cells *batch.Cells, from int) (next int) {
	tags := cells.Tags
	text := cells.Text
	spans, dst, base := cells.Bits[:len(tags)], dst[:len(tags)], unsafe.Pointer(unsafe.SliceData(text))
	for i := uint(from); i < uint(len(tags)); i++ {
		start := spans[i] & math.MaxUint32
		end := spans[i] >> 32
		if uint64(1)<<(tags[i]&63)&textTags == 0 {
			return int(i)
		}
		var n, minus, wrong uint64
		size := end - start
		if (size-1)>>3|(uint64(len(text))-start-8)>>63 == 0 {
			n, minus = alignDigits(*(*uint64)(unsafe.Add(base, start)), size)
			wrong, n = nonDigits(n), eightDigits(n)
		} else {
			if size-1 >= 19 {
				return int(i)
			}
			minus = flag(text[start] == '-')
			for _, c := range text[start+minus : end] {
				wrong |= flag(c-'0' > 9)
				n = n*10 + uint64(c-'0')
			}
		}
		if wrong|n>>63|flag(size == minus) != 0 {
			return int(i)
		}
		dst[i] = int64(n ^ -minus + minus)
	}
	return len(tags)
}

// alignDigits turns the first size bytes of a word into digit values, behind
// leading zeros that fill the word. A minus sign becomes one more zero.
func alignDigits(word, size uint64) (digits, minus uint64) {
	minus = flag(word&0xff == '-')
	return (word ^ '0'*ones) &^ (minus * 0xff) << ((64 - size*8) & 63), minus
}

// nonDigits sets the top bit of each byte that is above 9.
func nonDigits(word uint64) uint64 { return (word + 0x76*ones | word) & (0x80 * ones) }

func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// flag compiles to no branch.
func flag(b bool) uint64 {
	var n uint64
	if b {
		n = 1
	}
	return n
}
