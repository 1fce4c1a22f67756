//go:build goexperiment.simd && (wasm || arm64 || amd64)

package vector

import "math"

// Each kernel takes a destination of whole vectors, and sources that are at least as long.

// extremes64 does without the processors' own minimum and maximum, which differ on NaN and on zeros.
func extremes64(dst, a, b []float64, greatest bool) {
	flips := allInt64(math.MinInt64 * int64(bit(greatest))) // The greatest is minus the least of the negatives.
	out := vectors64(dst)
	left := vectors64(a)[:len(out)]
	right := vectors64(b)[:len(out)]
	for i := range out {
		x := fromBits64(bitsOf64(load64(&left[i])).Xor(flips))
		y := fromBits64(bitsOf64(load64(&right[i])).Xor(flips))
		tie := fromBits64(bitsOf64(x).Or(bitsOf64(y))) // This is NaN if either is, and -0 for two zeros if either is.
		least := x.IfElse(x.Less(y), y.IfElse(y.Less(x), tie))
		fromBits64(bitsOf64(least).Xor(flips)).StoreArray(&out[i])
	}
	leaveVectors()
}

func compare64(dst, a, b []float64, outcomes *Outcomes) {
	unordered := all64(outcomes[0])
	less := all64(outcomes[1])
	greater := all64(outcomes[2])
	equal := all64(outcomes[3])
	out := vectors64(dst)
	left := vectors64(a)[:len(out)]
	right := vectors64(b)[:len(out)]
	for i := range out {
		x := load64(&left[i])
		y := load64(&right[i])
		atMost := x.LessEqual(y)
		equal.IfElse(atMost, greater).IfElse(x.GreaterEqual(y), less.IfElse(atMost, unordered)).StoreArray(&out[i])
	}
	leaveVectors()
}

func choose64(dst, conditions, yes, no []float64) {
	zero := all64(0)
	out := vectors64(dst)
	in := vectors64(conditions)[:len(out)]
	ifTrue := vectors64(yes)[:len(out)]
	ifFalse := vectors64(no)[:len(out)]
	for i := range out {
		x := load64(&in[i])
		load64(&ifFalse[i]).IfElse(x.Equal(zero), load64(&ifTrue[i])).IfElse(x.Equal(x), x).StoreArray(&out[i])
	}
	leaveVectors()
}

func intersect64(dst, a, b, c, d, e []int64) {
	out := vectors64(dst)
	v := vectors64(a)[:len(out)]
	w := vectors64(b)[:len(out)]
	x := vectors64(c)[:len(out)]
	y := vectors64(d)[:len(out)]
	z := vectors64(e)[:len(out)]
	for i := range out {
		firstTwo := loadInt64(&v[i]).And(loadInt64(&w[i]))
		nextTwo := loadInt64(&x[i]).And(loadInt64(&y[i]))
		firstTwo.And(nextTwo).And(loadInt64(&z[i])).StoreArray(&out[i])
	}
	leaveVectors()
}
