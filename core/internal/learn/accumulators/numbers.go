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

// blockValues is how many values are taken at a time, so that scratch memory fits on the stack.
const blockValues = 256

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
	var buffer [blockValues]float64
	end := c.Len()
	for start := 0; start < end; start += len(buffer) {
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
					continue
				case c.Kind == column.Uint64 && uint64(m) > exactIntegers:
					n.AddInteger(1, uint64(m), 1)
				case m < -exactIntegers || m > exactIntegers:
					n.AddInteger(signOf(m), sizeOf(m), 1)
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
	} else if !math.IsNaN(x) {
		n.infinite += count
	}
}

// addRepeated takes x count times. The sums are given its exact value, which is sign * m * 2^exponent.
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

// AddFloats takes every value but NaN.
func (n *Numbers) AddFloats(values []float64) {
	var spare [blockValues]float64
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
		others := n.addMultiples(&spare, part, max(high, -low))
		for _, x := range others {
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
				break // A NaN stays in high, where the test below finds it.
			}
		}
	}
	return low, high, low >= -math.MaxFloat64 && high <= math.MaxFloat64
}

// keepFinite returns the finite values, in dst, and counts the infinite ones. Gaps come at random, so they are dropped without a branch.
func (n *Numbers) keepFinite(dst *[blockValues]float64, values []float64) []float64 {
	var count, infinite uint64
	for _, x := range values {
		size := math.Float64bits(x) &^ signBit
		dst[count%blockValues] = x
		// A difference has the top bit if it is negative. So these add 1 if the size is below infinity, and if it is equal.
		count += (size - infinityBits) >> 63
		infinite += ((size ^ infinityBits) - 1) >> 63
	}
	n.infinite += int64(infinite)
	return dst[:count]
}

// addMultiples adds to the sums the values that are whole multiples of one unit that fit a word,
// as most are, and returns the others. Its loop makes no call, so that its sums stay in registers.
func (n *Numbers) addMultiples(others *[blockValues]float64, values []float64, largest float64) []float64 {
	_, exponent := math.Frexp(largest)
	// The largest value is then under 2^62 units. The lower bound keeps the unit and its inverse in a float's range.
	exponent = max(exponent-62, -1000)
	unit := math.Ldexp(1, exponent)
	scale := math.Ldexp(1, -exponent)
	// The sum may pass 64 bits. The sum of the upper halves cannot, and the wrapped sum still tells that of the lower halves.
	var upper, wrapped int64
	var squares0, squares1, squares2 uint64 // These are the words of the sum of squares, from the lowest.
	var left uint64
	for _, x := range values {
		m := int64(x * scale)
		if float64(m)*unit != x {
			others[left%blockValues] = x
			left++
			continue
		}
		upper += m >> 32
		wrapped += m
		size := sizeOf(m)
		hi, lo := bits.Mul64(size, size)
		var carry uint64
		squares0, carry = bits.Add64(squares0, lo, 0)
		squares1, carry = bits.Add64(squares1, hi, carry)
		squares2, _ = bits.Add64(squares2, 0, carry)
	}
	n.sum.add(signOf(upper), sizeOf(upper), exponent+32)
	n.sum.add(1, uint64(wrapped-upper<<32), exponent)
	for i, word := range [...]uint64{squares0, squares1, squares2} {
		n.squares.add(1, word, 2*exponent+64*i)
	}
	return others[:left]
}

// addMoments adds a value to the sum, and its square to the sum of squares.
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
	n.low = withoutMinusZero(low)
	n.high = withoutMinusZero(high)
}

// Count returns the number of finite values.
func (n *Numbers) Count() int64 { return n.count }

// Infinite returns the number of infinite values.
func (n *Numbers) Infinite() int64 { return n.infinite }

// Min returns the least finite value. Like every other figure, it is 0 if there is none.
func (n *Numbers) Min() float64 { return n.low }

// Max returns the greatest finite value.
func (n *Numbers) Max() float64 { return n.high }

// Sum returns the float64 nearest to the true sum.
func (n *Numbers) Sum() float64 { return math.Ldexp(n.sum.over(1)) }

// Mean returns the float64 nearest to the true mean.
func (n *Numbers) Mean() float64 { return math.Ldexp(n.sum.over(max(n.count, 1))) }

// Variance returns the float64 nearest to the population's variance.
func (n *Numbers) Variance() float64 { return math.Ldexp(n.variance()) }

// Std returns the population's deviation, even where the variance is out of a float64's range.
func (n *Numbers) Std() float64 {
	fraction, exponent := n.variance()
	// The root halves the exponent. If that is odd, the fraction takes the factor of 2 that is left over.
	return math.Ldexp(math.Sqrt(math.Ldexp(max(fraction, 0), exponent&1)), exponent>>1)
}

// variance is (count * squares - sum * sum) / count^2, which is exact until the division rounds it.
func (n *Numbers) variance() (fraction float64, exponent int) {
	var scaled sum
	total := n.sum.carried()
	scaled.addProduct(1, whole(n.count), n.squares.carried())
	scaled.addProduct(-1, total, total)
	return scaled.over(max(n.count, 1), max(n.count, 1))
}
