// Package accumulators has the sums, histograms and counts that take one stream of values of a known type. Operators
// learn their parameters from them, and package profile combines several for each column of a dataset.
//
// They stream, merge and serialize. Within their stated limits, their results are the same bits in whatever order
// the values come and however they are split.
package accumulators

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/column"
)

// ExactNumbers is how many distinct values [Numbers] tells apart, by default.
const ExactNumbers = 1 << 17

// Numbers summarizes numbers. Sums are exact, so a large mean costs the deviation no
// digit. Infinities are counted and take no other part. The zero value is ready.
type Numbers struct {
	// KeepQuantiles must be set before the first value for ranks, quantiles and bins.
	KeepQuantiles bool
	// Limit replaces [ExactNumbers] if it is not 0.
	Limit int

	count, infinite int64
	low, high       float64
	sum, squares    sum
	histogram       histogram
}

// Add takes every value of a numeric column that is not missing. The column may not be Sparse.
func (n *Numbers) Add(c *column.Column) {
	var buffer [256]float64
	for start, end := 0, c.Len(); start < end; start += len(buffer) {
		values := buffer[:min(len(buffer), end-start)]
		switch c.Kind {
		case column.Float64:
			values = c.F64[start:][:len(values)]
		case column.Float32:
			for i, x := range c.F32[start:][:len(values)] {
				values[i] = float64(x)
			}
		default:
			values = values[:0]
			for i := start; i < min(start+len(buffer), end); i++ {
				m := c.I64[i]
				switch {
				case len(c.Missing) > 0 && c.Missing[i]:
				case c.Kind == column.Uint64 && uint64(m) > 1<<53:
					n.AddInteger(1, uint64(m), 1)
				case m < -1<<53 || m > 1<<53:
					n.AddInteger(m>>63|1, uint64(max(m, -m)), 1)
				default:
					values = append(values, float64(m))
				}
			}
		}
		n.AddFloats(values)
	}
}

// AddInteger takes sign * size count times, where the sign is 1 or -1. Its moments keep every digit.
func (n *Numbers) AddInteger(sign int64, size uint64, count int64) {
	n.addRepeated(float64(sign)*float64(size), sign, size, 0, count)
}

// AddFloat takes a value count times, unless it is NaN.
func (n *Numbers) AddFloat(x float64, count int64) {
	if math.Abs(x) <= math.MaxFloat64 {
		sign, m, exponent := split(x)
		n.addRepeated(x, sign, m, exponent, count)
	} else if x == x {
		n.infinite += count
	}
}

func (n *Numbers) addRepeated(x float64, sign int64, m uint64, exponent int, count int64) {
	n.extend(count, x, x)
	high, low := bits.Mul64(m, m)
	n.sum.addTimes(sign, m, count, exponent)
	n.squares.addTimes(1, low, count, 2*exponent)
	n.squares.addTimes(1, high, count, 2*exponent+64)
	if n.KeepQuantiles {
		n.histogram.add(x, count)
		n.histogram.trim(n.Limit)
	}
}

// split returns a finite x as sign * m * 2^exponent, with the least m.
func split(x float64) (sign int64, m uint64, exponent int) {
	b := math.Float64bits(x)
	exponent = int(b >> 52 & 0x7ff)
	m = b&(1<<52-1) | uint64(min(exponent, 1))<<52
	zeros := bits.TrailingZeros64(m)
	return int64(b)>>63 | 1, m >> zeros, max(exponent, 1) - 1075 + zeros
}

// AddFloats takes every value but NaN.
func (n *Numbers) AddFloats(values []float64) {
	var spare [256]float64
	for len(values) > 0 {
		part := values[:min(len(values), len(spare))]
		values = values[len(part):]
		low, high, finite := extremes(part)
		if !finite {
			part = n.keepFinite(&spare, part)
			if len(part) == 0 {
				continue
			}
			low, high, _ = extremes(part)
		}
		n.extend(int64(len(part)), low, high)
		if n.KeepQuantiles {
			n.histogram.addAll(part)
			n.histogram.trim(n.Limit)
		}
		for _, x := range n.addMultiples(&spare, part, max(high, -low)) {
			n.addMoments(x)
		}
	}
}

// extremes returns the least and the greatest value, and whether all are finite. If they are not, the first two mean nothing.
func extremes(values []float64) (low, high float64, finite bool) {
	low = values[0]
	high = values[0]
	for _, x := range values {
		if x >= low && x <= high {
			continue
		}
		if x < low {
			low = x
		} else {
			high = x
			if x != x {
				break
			}
		}
	}
	return low, high, low >= -math.MaxFloat64 && high <= math.MaxFloat64
}

// keepFinite returns the finite values, in dst, and counts the infinite ones. Gaps come at random, so they are dropped without a branch.
func (n *Numbers) keepFinite(dst *[256]float64, values []float64) []float64 {
	const infinity = 0x7ff << 52
	var count, infinite uint64
	for _, x := range values {
		size := math.Float64bits(x) &^ (1 << 63)
		dst[count%256] = x
		count += (size - infinity) >> 63
		infinite += ((size ^ infinity) - 1) >> 63
	}
	n.infinite += int64(infinite)
	return dst[:count]
}

// addMultiples adds to the sums the values that are whole multiples of one unit that fit a word,
// as most are, and returns the others. Its loop makes no call, so that its sums stay in registers.
func (n *Numbers) addMultiples(others *[256]float64, values []float64, largest float64) []float64 {
	_, exponent := math.Frexp(largest)
	exponent = max(exponent-62, -1000)
	unit := math.Ldexp(1, exponent)
	scale := math.Ldexp(1, -exponent)
	var upper, wrapped int64
	var squares0, squares1, squares2, left uint64
	for _, x := range values {
		m := int64(x * scale)
		if float64(m)*unit != x {
			others[left%256] = x
			left++
			continue
		}
		upper += m >> 32
		wrapped += m
		size := uint64(max(m, -m))
		hi, lo := bits.Mul64(size, size)
		var carry uint64
		squares0, carry = bits.Add64(squares0, lo, 0)
		squares1, carry = bits.Add64(squares1, hi, carry)
		squares2, _ = bits.Add64(squares2, 0, carry)
	}
	n.sum.add(upper>>63|1, uint64(max(upper, -upper)), exponent+32)
	n.sum.add(1, uint64(wrapped-upper<<32), exponent)
	for i, word := range [...]uint64{squares0, squares1, squares2} {
		n.squares.add(1, word, 2*exponent+64*i)
	}
	return others[:left]
}

func (n *Numbers) addMoments(x float64) {
	sign, m, exponent := split(x)
	high, low := bits.Mul64(m, m)
	n.sum.add(sign, m, exponent)
	n.squares.add(1, low, 2*exponent)
	n.squares.add(1, high, 2*exponent+64)
}

// extend adds to the count, and widens the range to hold low and high.
func (n *Numbers) extend(count int64, low, high float64) {
	if count == 0 {
		return
	}
	if n.count > 0 {
		low = min(low, n.low)
		high = max(high, n.high)
	}
	n.count += count
	n.low = unsigned(low)
	n.high = unsigned(high)
}

// unsigned turns -0 into 0.
func unsigned(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// Count returns the number of finite values.
func (n *Numbers) Count() int64 { return n.count }

// Infinite returns the number of infinite values.
func (n *Numbers) Infinite() int64 { return n.infinite }

// Min returns the least finite value. Like every other figure, it is 0 if there is none.
func (n *Numbers) Min() float64 { return n.low }

// Max returns the greatest finite value.
func (n *Numbers) Max() float64 { return n.high }

// Mean returns the float64 nearest to the true mean.
func (n *Numbers) Mean() float64 { return math.Ldexp(n.sum.over(max(n.count, 1))) }

// Variance returns the float64 nearest to the population's variance.
func (n *Numbers) Variance() float64 { return math.Ldexp(n.variance()) }

// Std returns the population's deviation, even where the variance is out of a float64's range.
func (n *Numbers) Std() float64 {
	fraction, exponent := n.variance()
	return math.Ldexp(math.Sqrt(math.Ldexp(max(fraction, 0), exponent&1)), exponent>>1)
}

func (n *Numbers) variance() (fraction float64, exponent int) {
	var scaled sum
	total := n.sum.carried()
	scaled.addProduct(1, whole(n.count), n.squares.carried())
	scaled.addProduct(-1, total, total)
	return scaled.over(max(n.count, 1), max(n.count, 1))
}

// AppendState adds to dst all that has been gathered. Equal data gives equal bytes.
func (n *Numbers) AppendState(dst []byte) []byte {
	dst = AppendUint(AppendUint(dst, uint64(n.count)), uint64(n.infinite))
	dst = appendFloat(appendFloat(dst, n.low), n.high)
	dst = n.sum.appendState(dst)
	dst = n.squares.appendState(dst)
	return n.histogram.appendState(dst)
}

// MergeState adds what another accumulator has gathered. After an error nothing has changed.
func (n *Numbers) MergeState(state []byte) error {
	r := &Reader{Rest: state}
	count := r.Count(maxCount - n.count)
	infinite := r.Count(maxCount - n.infinite)
	low := readFloat(r)
	high := readFloat(r)
	total := readSum(r)
	squares := readSum(r)
	shift, bins, binned := readBins(r, low, high)
	r.Require(low <= high && (binned == count || !n.KeepQuantiles))
	if err := r.Close(); err != nil {
		return err
	}
	n.extend(count, low, high)
	n.infinite += infinite
	n.sum.addProduct(1, total, whole(1))
	n.squares.addProduct(1, squares, whole(1))
	if n.KeepQuantiles {
		n.histogram.merge(shift, bins)
		n.histogram.trim(n.Limit)
	}
	return nil
}

// appendFloat reverses the bytes, so that a round number is a short varint.
func appendFloat(dst []byte, x float64) []byte {
	return AppendUint(dst, bits.ReverseBytes64(math.Float64bits(x)))
}

func readFloat(r *Reader) float64 {
	x := math.Float64frombits(bits.ReverseBytes64(r.Uint()))
	r.Require(math.Abs(x) <= math.MaxFloat64)
	return unsigned(x)
}
