//go:build goexperiment.simd && (wasm || arm64 || amd64)

package vector

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Each kernel takes a source of whole vectors, and a destination that is at least as long.

func vectors32[T float32 | int32](values []T) [][lanes32]T { return raw.Cast[[lanes32]T](values) }

// anyLane32 ends a kernel that has gathered its findings in a vector.
func anyLane32(found int32s) bool {
	var lanes [lanes32]int32
	found.StoreArray(&lanes)
	leaveVectors()
	return anyBits(&lanes) != 0
}

// anyBits returns the bits that are set in any lane.
func anyBits(lanes *[lanes32]int32) (bits int32) {
	for _, lane := range lanes {
		bits |= lane
	}
	return bits
}

func standardize32(dst, src []float32, mean, std float32) {
	m := all32(mean)
	s := all32(std)
	in := vectors32(src)
	out := vectors32(dst)[:len(in)]
	for i := range in {
		load32(&in[i]).Sub(m).Div(s).StoreArray(&out[i])
	}
	leaveVectors()
}

func rescale32(dst, src []float32, scale, offset float32) {
	s := all32(scale)
	o := all32(offset)
	in := vectors32(src)
	out := vectors32(dst)[:len(in)]
	for i := range in {
		load32(&in[i]).Mul(s).Add(o).StoreArray(&out[i])
	}
	leaveVectors()
}

func clip32(dst, src []float32, low, high float32) {
	l := all32(low)
	h := all32(high)
	in := vectors32(src)
	out := vectors32(dst)[:len(in)]
	for i := range in {
		x := load32(&in[i])
		h.IfElse(x.Greater(h), l.IfElse(x.Less(l), x)).StoreArray(&out[i])
	}
	leaveVectors()
}

func impute32(dst, src []float32, value float32) {
	v := all32(value)
	in := vectors32(src)
	out := vectors32(dst)[:len(in)]
	for i := range in {
		x := load32(&in[i])
		x.IfElse(x.Equal(x), v).StoreArray(&out[i])
	}
	leaveVectors()
}

func outside32(src []float32, low, high float32) bool {
	l := all32(low)
	h := all32(high)
	found := l.Less(l)
	in := vectors32(src)
	for i := range in {
		x := load32(&in[i])
		found = found.Or(x.Less(l).Or(x.Greater(h)))
	}
	return anyLane32(ones32(found))
}

func hasNaN32(src []float32) bool {
	zero := all32(0)
	found := zero.Less(zero)
	in := vectors32(src)
	for i := range in {
		x := load32(&in[i])
		found = found.Or(x.NotEqual(x))
	}
	return anyLane32(ones32(found))
}

func bucketize32(ids []int64, src, boundaries []float32) {
	zero := allInt32(0)
	in := vectors32(src)
	out := raw.Cast[[lanes32]int64](ids)[:len(in)]
	for i := range in {
		x := load32(&in[i])
		count := zero
		for _, boundary := range boundaries {
			count = count.Sub(ones32(x.GreaterEqual(all32(boundary))))
		}
		storeWidened(count, &out[i])
	}
	leaveVectors()
}

func log1p32(dst, src []float32) {
	zero := all32(0)
	half := all32(0.5)
	one := all32(1)
	two := all32(2)
	c3 := all32(2.0 / 3)
	c5 := all32(2.0 / 5)
	c7 := all32(2.0 / 7)
	c9 := all32(2.0 / 9)
	high := all32(ln2High)
	low := all32(ln2Low)
	largest := all32(math.MaxFloat32)
	root := allInt32(rootHalf)
	nan := all32(column.NaN32())
	in := vectors32(src)
	out := vectors32(dst)[:len(in)]
	for i := range in {
		x := load32(&in[i])
		u := one.Add(x)
		bits := u.ToBits().BitsToInt32()
		exponent := bits.Sub(root).ShiftAllRight(23)
		f := bits.Sub(exponent.ShiftAllLeft(23)).ToBits().BitsToFloat32().Sub(one)
		k := exponent.ConvertToFloat32()
		s := f.Div(two.Add(f))
		z := s.Mul(s)
		series := z.Mul(c3.Add(z.Mul(c5.Add(z.Mul(c7.Add(z.Mul(c9)))))))
		halfSquare := half.Mul(f).Mul(f)
		small := k.Mul(low).Add(x.Sub(u.Sub(one)).Div(u))
		y := k.Mul(high).Add(f.Sub(halfSquare.Sub(s.Mul(halfSquare.Add(series)).Add(small))))
		x.IfElse(x.Equal(zero).Or(x.Greater(largest)), y.IfElse(u.Greater(zero), nan)).StoreArray(&out[i])
	}
	leaveVectors()
}

func arithmetic32(dst, a []float32, operator byte, b []float32) {
	left := vectors32(a)
	right := vectors32(b)[:len(left)]
	out := vectors32(dst)[:len(left)]
	switch operator {
	case '+':
		for i := range left {
			load32(&left[i]).Add(load32(&right[i])).StoreArray(&out[i])
		}
	case '-':
		for i := range left {
			load32(&left[i]).Sub(load32(&right[i])).StoreArray(&out[i])
		}
	case '*':
		for i := range left {
			load32(&left[i]).Mul(load32(&right[i])).StoreArray(&out[i])
		}
	case '/':
		for i := range left {
			load32(&left[i]).Div(load32(&right[i])).StoreArray(&out[i])
		}
	}
	leaveVectors()
}

func widen32(dst []float64, src []float32) {
	in := vectors32(src)
	out := raw.Cast[[lanes32]float64](dst)[:len(in)]
	for i := range in {
		widenVector(&out[i], &in[i])
	}
	leaveVectors()
}

// spans32 has done its work only if it says that the offsets are plain: below 2^31, and never falling.
func spans32(dst []column.Span, offsets []uint32) (empty, isPlain bool) {
	out := raw.Cast[[lanes32]int64](dst)
	starts := raw.Cast[[lanes32]int32](offsets)[:len(out)]
	ends := raw.Cast[[lanes32]int32](offsets[1:])[:len(out)]
	const twice = 1<<32 + 1
	firsts := allInt64(int64(offsets[0]) * twice)
	signs := allInt32(0)
	empties := signs
	for i := range out {
		start := loadInt32(&starts[i])
		end := loadInt32(&ends[i])
		signs = signs.Or(start.Or(end).Or(end.Sub(start)))
		empties = empties.Or(ones32(start.Equal(end)))
		// Two neighbouring offsets are one span as they lie in memory, so these are the even spans and the odd ones.
		storeInterleaved(pairsOf(start).Sub(firsts), pairsOf(end).Sub(firsts), &out[i])
	}
	var lanes [2][lanes32]int32
	signs.StoreArray(&lanes[0])
	empties.StoreArray(&lanes[1])
	leaveVectors()
	return anyBits(&lanes[1]) != 0, anyBits(&lanes[0]) >= 0
}

func pairsOf(x int32s) int64s { return x.ToBits().ReshapeToUint64s().BitsToInt64() }
