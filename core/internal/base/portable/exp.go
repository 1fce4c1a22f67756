package portable

import "math"

// Exp returns e^x, within one unit in the last place.
func Exp(x float64) float64 { return expOf(x, 0, 0) }

// Expm1 returns e^x - 1, within one unit in the last place.
func Expm1(x float64) float64 {
	switch {
	case x == 0:
		return x
	case x < -40:
		return -1
	case x > 50:
		return Exp(x)
	}
	return expOf(x, 0, 1)
}

// Tanh returns the hyperbolic tangent, within two units in the last place.
func Tanh(x float64) float64 {
	t := Expm1(-2 * math.Abs(x))
	return math.Copysign(t/(t+2), x)
}

// expOf returns e^(x+rest) - less. It writes the power as 2^k·e^r with r at most ½·ln 2.
func expOf(x, rest, less float64) float64 {
	switch {
	case x < -750:
		return 0
	case !(x < 710):
		return x + math.Inf(1)
	}
	k := nearest(float64(x * math.Log2E))
	r, rest := add(x-float64(k*ln2High), rest-float64(k*ln2Low))
	z := float64(r * r)
	w := float64(z * z)
	// The series of e^r from r² on, with its even and odd terms grouped as [polynomial] would.
	cube := float64(z * w)
	even := 1.0/2 + float64(z*(1.0/24+float64(z*(1.0/720))+float64(w*(1.0/40320))+
		float64(cube*(1.0/3628800+float64(z*(1.0/479001600))+float64(w*(1.0/87178291200))))))
	odd := 1.0/6 + float64(z*(1.0/120+float64(z*(1.0/5040))+float64(w*(1.0/362880))+
		float64(cube*(1.0/39916800+float64(z*(1.0/6227020800))))))
	tail := float64(z*(even+float64(r*odd))) + float64(rest*(1+r))
	// 2^k is applied in halves, as it may not be a float itself.
	n := int64(k)
	half := powerOfTwo(n >> 1)
	other := powerOfTwo(n - n>>1)
	one := 1.0
	oneRest := 0.0
	if less != 0 {
		one, oneRest = add(1, -powerOfTwo(-n))
	}
	sum, rest := add(one, r)
	return float64(float64((sum+(rest+oneRest+tail))*half) * other)
}

// nearest rounds a number below 2^51 to a whole one.
func nearest(x float64) float64 { return x + 0x1.8p52 - 0x1.8p52 }

func powerOfTwo(n int64) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// Pow returns x^y, within one unit in the last place and exactly if that is a float. Its special cases are IEEE 754's.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	whole := y == math.Floor(y)
	switch {
	case y == 0 || x == 1 || x == -1 && math.IsInf(y, 0):
		return 1
	case x < 0 && !whole && !math.IsInf(x, 0):
		return math.NaN()
	}
	log, rest := wideLog(size)
	log, rest = multiply(log, rest, y, 0)
	size = expOf(log, rest, 0)
	if whole && y/2 != math.Floor(y/2) {
		return math.Copysign(size, x)
	}
	return size
}

// Cbrt returns the cube root, as exactly as [Pow].
func Cbrt(x float64) float64 {
	log, rest := wideLog(math.Abs(x))
	log, rest = multiply(log, rest, 1.0/3, 0x1p-54/3)
	return math.Copysign(expOf(log, rest, 0), x)
}

// Log2 returns the binary logarithm, which is exact for a power of 2.
func Log2(x float64) float64 {
	return scaledLog(x, 0x1.71547652b82fep+0, math.Log2E-0x1.71547652b82fep+0)
}

// Log10 returns the decimal logarithm, which is exact for a power of 10.
func Log10(x float64) float64 {
	return scaledLog(x, 0x1.bcb7b1526e50ep-2, math.Log10E-0x1.bcb7b1526e50ep-2)
}

func scaledLog(x, scale, scaleRest float64) float64 {
	log, rest := wideLog(x)
	log, rest = multiply(log, rest, scale, scaleRest)
	if rest == rest {
		return log + rest
	}
	return log
}

// The coefficients of 2·atanh(s), from s⁵ to s¹⁹.
var atanhTerms = [8]float64{2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19}

// wideLog is [Log] to about 65 bits, by the series of [logOf].
func wideLog(x float64) (log, rest float64) {
	k := 0.0
	if !(x > 0 && x <= math.MaxFloat64) {
		return Log(x), 0
	} else if x < 0x1p-1022 {
		x = x * 0x1p54
		k = -54
	}
	exponent := int64(math.Float64bits(x)-0x3fe6a09e667f3bcd) >> 52
	f := math.Float64frombits(math.Float64bits(x)-uint64(exponent)<<52) - 1
	k += float64(exponent)
	d, dRest := add(2, f)
	s := f / d
	back, backRest := multiply(s, 0, d, dRest)
	sRest := (f - back - backRest) / d
	z, zRest := multiply(s, sRest, s, sRest)
	z4 := float64(float64(z*z) * float64(z*z))
	last := float64(float64(z4*z4) * (2.0/21 + float64(z*(2.0/23+float64(z*(2.0/25))))))
	series, seriesRest := add(2.0/3, float64(z*(polynomial(z, &atanhTerms)+last)))
	series, seriesRest = multiply(series, seriesRest+0x1p-53/3, z, zRest)
	series, rest = add(2, series)
	series, seriesRest = multiply(series, rest+seriesRest, s, sRest)
	log, rest = add(float64(k*ln2High), series)
	return add(log, rest+seriesRest+float64(k*ln2Low))
}
