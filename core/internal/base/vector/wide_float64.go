//go:build goexperiment.simd && (wasm || arm64 || amd64)

package vector

import "github.com/skewless/skewless/internal/raw"

// Each kernel takes a source of whole vectors, and a destination that is at least as long.
// They repeat those of float32, because vector types cannot be type parameters without a call for each operation.

func vectors64[T float64 | int64](values []T) [][lanes64]T { return raw.Cast[[lanes64]T](values) }

// anyLane64 ends a kernel that has gathered its findings in a vector.
func anyLane64(found int64s) bool {
	var lanes [lanes64]int64
	found.StoreArray(&lanes)
	leaveVectors()
	var bits int64
	for _, lane := range lanes {
		bits |= lane
	}
	return bits != 0
}

func standardize64(dst, src []float64, mean, std float64) {
	m := all64(mean)
	s := all64(std)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		load64(&in[i]).Sub(m).Div(s).StoreArray(&out[i])
	}
	leaveVectors()
}

func rescale64(dst, src []float64, scale, offset float64) {
	s := all64(scale)
	o := all64(offset)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		load64(&in[i]).Mul(s).Add(o).StoreArray(&out[i])
	}
	leaveVectors()
}

func clip64(dst, src []float64, low, high float64) {
	l := all64(low)
	h := all64(high)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		x := load64(&in[i])
		h.IfElse(x.Greater(h), l.IfElse(x.Less(l), x)).StoreArray(&out[i])
	}
	leaveVectors()
}

func impute64(dst, src []float64, value float64) {
	v := all64(value)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		x := load64(&in[i])
		x.IfElse(x.Equal(x), v).StoreArray(&out[i])
	}
	leaveVectors()
}

func outside64(src []float64, low, high float64) bool {
	l := all64(low)
	h := all64(high)
	found := l.Less(l)
	in := vectors64(src)
	for i := range in {
		x := load64(&in[i])
		found = found.Or(x.Less(l).Or(x.Greater(h)))
	}
	return anyLane64(ones64(found))
}

func hasNaN64(src []float64) bool {
	zero := all64(0)
	found := zero.Less(zero)
	in := vectors64(src)
	for i := range in {
		x := load64(&in[i])
		found = found.Or(x.NotEqual(x))
	}
	return anyLane64(ones64(found))
}

func bucketize64(ids []int64, src, boundaries []float64) {
	zero := allInt64(0)
	in := vectors64(src)
	out := vectors64(ids)[:len(in)]
	for i := range in {
		x := load64(&in[i])
		count := zero
		for _, boundary := range boundaries {
			count = count.Sub(ones64(x.GreaterEqual(all64(boundary))))
		}
		count.StoreArray(&out[i])
	}
	leaveVectors()
}

func arithmetic64(dst, a []float64, operator byte, b []float64) {
	left := vectors64(a)
	right := vectors64(b)[:len(left)]
	out := vectors64(dst)[:len(left)]
	switch operator {
	case '+':
		for i := range left {
			load64(&left[i]).Add(load64(&right[i])).StoreArray(&out[i])
		}
	case '-':
		for i := range left {
			load64(&left[i]).Sub(load64(&right[i])).StoreArray(&out[i])
		}
	case '*':
		for i := range left {
			load64(&left[i]).Mul(load64(&right[i])).StoreArray(&out[i])
		}
	case '/':
		for i := range left {
			load64(&left[i]).Div(load64(&right[i])).StoreArray(&out[i])
		}
	}
	leaveVectors()
}

func sqrt64(dst, src []float64) {
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		load64(&in[i]).Sqrt().StoreArray(&out[i])
	}
	leaveVectors()
}

func narrow64(dst []float32, src []float64) {
	in := vectors64(src)
	out := raw.Cast[[lanes64]float32](dst)[:len(in)]
	for i := range in {
		narrowVector(&out[i], &in[i])
	}
	leaveVectors()
}

// fromSmallIntegers64 reports whether the results are right, which they are for integers of up to 51 bits and a sign.
// Only AVX-512 and Neon can convert an int64, so each is added to the last bits of a float, which is then subtracted.
func fromSmallIntegers64(dst []float64, src []int64) bool {
	base := all64(0x1.8p52)
	changed := allInt64(0)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		bits := loadInt64(&in[i]).Add(bitsOf64(base))
		changed = changed.Or(bits.Xor(bitsOf64(base)))
		fromBits64(bits).Sub(base).StoreArray(&out[i])
	}
	const signAndExponent = -1 << 52
	return !anyLane64(changed.And(allInt64(signAndExponent)))
}
