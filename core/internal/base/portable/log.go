// Package portable has mathematical functions that give the same bits on every processor.
// Those of package math do not: some are assembly, and the compiler may fuse a multiply
// and an add. Here each product is converted, which forbids that.
package portable

import "math"

// ln 2 in two parts, the first so short that its product with any exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// Log returns the natural logarithm, within one unit in the last place.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case !(x > 0):
		return math.NaN()
	case x > math.MaxFloat64:
		return x
	case x < 0x1p-1022:
		return logOf(x*0x1p54, -54, 0)
	}
	return logOf(x, 0, 0)
}

// Log1p returns the natural logarithm of 1+x, within one unit in the last place.
func Log1p(x float64) float64 {
	u := 1 + x
	switch {
	case u == 1:
		return x
	case !(u > 0 && u <= math.MaxFloat64):
		return Log(u)
	}
	return logOf(u, 0, (x-(u-1))/u) // the last term restores what rounding 1+x lost
}

// logOf returns log(u·2^scale) + small. It writes u as 2^k·(1+f) with 1+f between √½
// and √2, and sums the series of log(1+f) = 2·atanh(s), where s = f/(2+f).
func logOf(u float64, scale int64, small float64) float64 {
	const rootHalf = 0x3fe6a09e667f3bcd
	exponent := int64(math.Float64bits(u)-rootHalf) >> 52
	f := math.Float64frombits(math.Float64bits(u)-uint64(exponent)<<52) - 1
	k := float64(exponent + scale)
	s := f / (2 + f)
	z := float64(s * s)
	w := float64(z * z)
	odd := 2.0/3 + float64(w*(2.0/7+float64(w*(2.0/11+float64(w*(2.0/15+float64(w*(2.0/19))))))))
	even := 2.0/5 + float64(w*(2.0/9+float64(w*(2.0/13+float64(w*(2.0/17+float64(w*(2.0/21))))))))
	series := float64(z*odd) + float64(w*even)
	halfSquare := float64(0.5 * f * f)
	return float64(k*ln2High) + (f - (halfSquare - (float64(s*(halfSquare+series)) + (float64(k*ln2Low) + small))))
}
