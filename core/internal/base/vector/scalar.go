// Package vector has the hottest loops over numbers. The scalar form of each defines its
// result. A build with GOEXPERIMENT=simd, such as the module or the Python library, has a vector form too.
// That does the whole vectors at the start of a column, and is tested to give the same bits.
package vector

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Float is either kind of float.
type Float interface{ float32 | float64 }

// wideCount returns how many of the values fill whole vectors. It is a constant 0 in a build that has none.
func wideCount[T Float | int64](values []T) int {
	if vectorBytes == 0 {
		return 0
	}
	return len(values) & -(vectorBytes / raw.SizeOf[T]())
}

func isSingle[T Float | int64]() bool { return raw.SizeOf[T]() == 4 }

// isWhole reports whether a type is that of integers.
func isWhole[T Float | int64]() bool { return T(1)/2 == 0 }

// singles and doubles give values the type that they are already known to have.
func singles[T Float | int64](values []T) []float32 { return raw.Cast[float32](values) }
func doubles[T Float | int64](values []T) []float64 { return raw.Cast[float64](values) }

// The makers of kernels are not inlined, since a closure that has been copied keeps its own calls.

// Standardize returns a kernel for (x - mean) / std.
//
//go:noinline
func Standardize[F Float](mean, std F) func(dst, src []F) {
	return func(dst, src []F) {
		dst = dst[:len(src)]
		i := wideCount(src)
		switch {
		case i == 0:
		case isSingle[F]():
			standardize32(singles(dst), singles(src[:i]), float32(mean), float32(std))
		default:
			standardize64(doubles(dst), doubles(src[:i]), float64(mean), float64(std))
		}
		for ; i < len(src); i++ {
			dst[i] = (src[i] - mean) / std
		}
	}
}

// Rescale returns a kernel for x*scale + offset.
//
//go:noinline
func Rescale[F Float](scale, offset F) func(dst, src []F) {
	return func(dst, src []F) {
		dst = dst[:len(src)]
		i := wideCount(src)
		switch {
		case i == 0:
		case isSingle[F]():
			rescale32(singles(dst), singles(src[:i]), float32(scale), float32(offset))
		default:
			rescale64(doubles(dst), doubles(src[:i]), float64(scale), float64(offset))
		}
		for ; i < len(src); i++ {
			dst[i] = F(src[i]*scale) + offset // the conversion forbids a fused multiply-add
		}
	}
}

// Clip returns a kernel that keeps values from low to high. NaN passes.
//
//go:noinline
func Clip[F Float](low, high F) func(dst, src []F) {
	lowBits := bitsOf(low)
	highBits := bitsOf(high)
	return func(dst, src []F) {
		dst = dst[:len(src)]
		i := wideCount(src)
		switch {
		case i == 0:
		case isSingle[F]():
			clip32(singles(dst), singles(src[:i]), float32(low), float32(high))
		default:
			clip64(doubles(dst), doubles(src[:i]), float64(low), float64(high))
		}
		for ; i < len(src); i++ {
			x := src[i]
			result := bitsOf(x)
			if x < low {
				result = lowBits
			}
			if x > high {
				result = highBits
			}
			dst[i] = fromBits[F](result)
		}
	}
}

// Impute replaces NaN with value.
func Impute[F Float](dst, src []F, value F) {
	valueBits := bitsOf(value)
	dst = dst[:len(src)]
	i := wideCount(src)
	switch {
	case i == 0:
	case isSingle[F]():
		impute32(singles(dst), singles(src[:i]), float32(value))
	default:
		impute64(doubles(dst), doubles(src[:i]), float64(value))
	}
	for ; i < len(src); i++ {
		x := src[i]
		result := bitsOf(x)
		if x != x {
			result = valueBits
		}
		dst[i] = fromBits[F](result)
	}
}

// bitsOf lets a kernel choose among integers, which compiles to a conditional move. Choosing among
// floats compiles to a branch, and data makes that unpredictable.
func bitsOf[F Float](x F) uint64 {
	if isSingle[F]() {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func fromBits[F Float](bits uint64) F {
	if isSingle[F]() {
		return F(math.Float32frombits(uint32(bits)))
	}
	return F(math.Float64frombits(bits))
}

func bit(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}

// Outside reports whether any value is below low or above high. NaN is neither.
func Outside[F Float](src []F, low, high F) bool {
	i := wideCount(src)
	switch {
	case i == 0:
	case isSingle[F]() && outside32(singles(src[:i]), float32(low), float32(high)):
		return true
	case !isSingle[F]() && outside64(doubles(src[:i]), float64(low), float64(high)):
		return true
	}
	for ; i+4 <= len(src); i += 4 {
		v := (*[4]F)(src[i:])
		if v[0] < low || v[0] > high || v[1] < low || v[1] > high || v[2] < low || v[2] > high || v[3] < low || v[3] > high {
			return true
		}
	}
	for ; i < len(src); i++ {
		if src[i] < low || src[i] > high {
			return true
		}
	}
	return false
}

// HasNaN reports whether any value is NaN.
func HasNaN[F Float](src []F) bool {
	i := wideCount(src)
	if i > 0 && wideHasNaN(src[:i]) {
		return true
	}
	for ; i < len(src); i++ {
		for i+8 < len(src) {
			// A sum that is a number has no NaN in it, which takes one branch for eight values.
			v := (*[8]F)(src[i:])
			if sum := ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7])); sum != sum {
				break
			}
			i += 8
		}
		if src[i] != src[i] {
			return true
		}
	}
	return false
}

func wideHasNaN[T Float | int64](src []T) bool {
	if isSingle[T]() {
		return hasNaN32(singles(src))
	}
	return hasNaN64(doubles(src))
}

// Bucketize sets ids[i] to the number of sorted boundaries that src[i] is at or above, and
// reports whether it met a NaN, whose id is 0.
func Bucketize[T Float | int64](ids []int64, src, boundaries []T) (sawNaN bool) {
	ids = ids[:len(src)]
	i := wideCount(src)
	// Past eight boundaries for each lane, a search beats comparing with each.
	if isWhole[T]() || len(boundaries) > 8*vectorBytes/raw.SizeOf[T]() {
		i = 0
	}
	switch {
	case i == 0:
	case isSingle[T]():
		bucketize32(ids, singles(src[:i]), singles(boundaries))
	default:
		bucketize64(ids, doubles(src[:i]), doubles(boundaries))
	}
	sawNaN = i > 0 && wideHasNaN(src[:i])
	ids = ids[i:]
	src = src[i:]
	if len(src) == 0 {
		return sawNaN
	}
	// Each step of the binary search is taken for all values, so that none waits for the one before.
	clear(ids)
	for n := len(boundaries); n > 0; n >>= 1 {
		middles := boundaries[(n-1)>>1:]
		step := int64(n+1) >> 1
		for i, x := range src[:len(ids)] {
			ids[i] += step & -int64(bit(middles[ids[i]] <= x))
		}
	}
	for _, x := range src {
		if x != x {
			return true
		}
	}
	return sawNaN
}

// The constants of Log1p, which is portable.Log1p's method in float32.
const (
	rootHalf = 0x3f3504f3
	ln2High  = 0x1.62e4p-1
	ln2Low   = math.Ln2 - ln2High
)

// Log1p computes log(1+x), within one unit in the last place. At or below -1 it gives NaN. The slices may not overlap.
func Log1p(dst, src []float32) {
	if done := wideCount(src); done > 0 {
		log1p32(dst[:done], src[:done])
		dst = dst[done:]
		src = src[done:]
	}
	if vectorBytes == 0 && len(src) >= 32 && !hasFraction(src[0]) && !hasFraction(src[1]) {
		log1pMostlyCounts(dst, src)
	} else {
		log1pSeries(dst, src)
	}
}

func log1pSeries(dst, src []float32) {
	// The processor overlaps the work on more values if the division is a pass by itself.
	dst = dst[:len(src)]
	for i, x := range src {
		_, f := reduce(1 + x)
		dst[i] = f / (2 + f)
	}
	for i, x := range src {
		s := dst[i]
		u := 1 + x
		k, f := reduce(u)
		z := float32(s * s)
		series := float32(z * (2.0/3 + float32(z*(2.0/5+float32(z*(2.0/7+float32(z*(2.0/9))))))))
		halfSquare := float32(0.5 * f * f)
		small := float32(k*ln2Low) + (x-(u-1))/u
		dst[i] = float32(k*ln2High) + (f - (halfSquare - (float32(s*(halfSquare+series)) + small)))
		const infinity, minusOne = 0x7f800000, 0xbf800000
		switch bits := math.Float32bits(x); {
		case bits-infinity <= 1<<31-infinity: // or NaN, or -0
			dst[i] = x
		case bits >= minusOne:
			dst[i] = column.NaN32()
		}
	}
}

// reduce writes u as 2^k·(1+f), with 1+f between √½ and √2.
func reduce(u float32) (k, f float32) {
	exponent := int32(math.Float32bits(u)-rootHalf) >> 23
	return float32(exponent), math.Float32frombits(math.Float32bits(u)-uint32(exponent)<<23) - 1
}
