package portable

import (
	"math"
	"math/bits"
)

const (
	piHigh = 0x1.921fb54442d18p+1
	piRest = math.Pi - piHigh
)

// The coefficients of each series, after its first term or two.
var (
	sinTerms  = [8]float64{-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000}
	cosTerms  = [8]float64{1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000}
	atanTerms = [8]float64{-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17}
)

// turnsPerRadian is the bits of 1/2π, after 64 zeros.
var turnsPerRadian = [...]uint64{
	0, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410, 0x7f9458eaf7aef158,
	0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121, 0x3a671c09ad17df90,
	0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e, 0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d,
	0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
}

// atanOfEighths is the arctangent of 0, ⅛, … 1.
var atanOfEighths = [...]float64{
	0.0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061,
	0.5585993153435624, 0.6435011087932844, 0.7188299996216245, 0.7853981633974483,
}

// Sin returns the sine of any number of radians, within one unit in the last place.
func Sin(x float64) float64 {
	if x == 0 {
		return x
	}
	return sine(reduce(x))
}

// Cos returns the cosine, as [Sin] does the sine.
func Cos(x float64) float64 {
	quarters, r, rest := reduce(x)
	return sine(quarters+1, r, rest)
}

// Tan returns the tangent, within two units in the last place.
func Tan(x float64) float64 { return Sin(x) / Cos(x) }

// SinTurns returns the sine of an angle in whole turns, plus some quarter turns: with one it is the cosine.
// At each quarter turn it is exactly 0, 1 or -1.
func SinTurns(x float64, quarters int64) float64 {
	x -= math.Trunc(x)
	if x != x {
		return x
	}
	k := nearest(float64(4 * x))
	r, rest := multiply(x-float64(k/4), 0, 2*piHigh, 2*piRest)
	return sine(int64(k)+quarters, r, rest) + 0
}

// sine returns the sine of some quarter turns plus r+rest, which is at most π/4.
func sine(quarters int64, r, rest float64) (y float64) {
	z := float64(r * r)
	half := float64(z / 2)
	if quarters&1 == 0 {
		y = r + (float64(float64(r*z)*polynomial(z, &sinTerms)) + float64(rest*(1-half)))
	} else {
		y = 1 - half
		y += 1 - y - half + (float64(float64(z*z)*polynomial(z, &cosTerms)) - float64(r*rest))
	}
	return math.Float64frombits(math.Float64bits(y) ^ uint64(quarters)>>1<<63)
}

// reduce writes x as some quarter turns plus r+rest.
func reduce(x float64) (quarters int64, r, rest float64) {
	const short = 0x1.921fb544p0 // the first 33 bits of π/2
	if size := math.Abs(x); size < 0x1p16 {
		k := nearest(float64(x * (2 / math.Pi)))
		r, rest = add(x-float64(k*short), -float64(k*(math.Pi/2-short)))
		if k == 0 || math.Abs(r) > 0x1p-10 {
			return int64(k), r, rest
		}
	} else if !(size <= math.MaxFloat64) {
		return 0, math.NaN(), 0
	}
	// Of the bits of 1/2π, those that give whole turns when multiplied by x are skipped.
	raw := math.Float64bits(x)
	digits := raw&(1<<52-1) | 1<<52
	skip := raw>>52&0x7ff - 1075 + 64
	var high, low, lowest uint64
	for i := range uint64(3) {
		word := turnsPerRadian[skip/64+i]<<(skip%64) | turnsPerRadian[skip/64+i+1]>>(64-skip%64)
		upper, lower := bits.Mul64(digits, word)
		sum, carry := bits.Add64(lowest, upper, 0)
		high = low + carry
		low = sum
		lowest = lower
	}
	quarters = int64(high+1<<61) >> 62
	turns := int64(high) - quarters<<62
	r, rest = add(float64(turns>>20<<20), float64(float64(uint64(turns)&(1<<20-1)<<32|low>>32)*0x1p-32))
	r, rest = add(r, rest+float64(float64(uint32(low))*0x1p-64))
	r, rest = multiply(r, rest, piHigh*0x1p-63, piRest*0x1p-63)
	if x < 0 {
		return -quarters, -r, -rest
	}
	return quarters, r, rest
}

// Atan2 returns the angle of the point (x, y), within two units in the last place.
func Atan2(y, x float64) float64 {
	a := math.Abs(y)
	b := math.Abs(x)
	t := min(a, b) / max(a, b)
	switch {
	case x != x || y != y:
		return math.NaN()
	case a == 0:
		t = 0
	case a == b:
		t = 1
	}
	k := int(8 * t)
	c := float64(float64(k) / 8)
	t = (t - c) / (1 + float64(t*c))
	z := float64(t * t)
	angle := atanOfEighths[k] + (t + float64(float64(t*z)*polynomial(z, &atanTerms)))
	if a > b {
		angle = piHigh/2 - (angle - piRest/2)
	}
	if math.Signbit(x) {
		angle = piHigh - (angle - piRest)
	}
	return math.Copysign(angle, y)
}

// Asin returns the arcsine, within two units in the last place.
func Asin(x float64) float64 { return Atan2(x, otherLeg(x)) }

// Acos returns the arccosine, within two units in the last place.
func Acos(x float64) float64 { return Atan2(otherLeg(x), x) }

func otherLeg(x float64) float64 {
	square, rest := multiply(x, 0, x, 0)
	return math.Sqrt(1 - square - rest)
}
