//go:build wasm && goexperiment.simd

package vector

import (
	"math"
	simd "simd/archsimd"
)

const enabled = true

// Each function returns how many values it has done.

func all(x float32) simd.Float32x4 { return simd.BroadcastFloat32x4(x) }

func some(m simd.Mask32x4) bool {
	halves := m.ToInt32x4().ToBits().ReshapeToUint8s().ReshapeToUint64s()
	return halves.GetElem(0)|halves.GetElem(1) != 0
}

func standardize4(dst, src [][4]float32, mean, std float32) int {
	m := all(mean)
	s := all(std)
	for i := range dst[:len(src)] {
		simd.LoadFloat32x4Array(&src[i]).Sub(m).Div(s).StoreArray(&dst[i])
	}
	return 4 * len(src)
}

func rescale4(dst, src [][4]float32, scale, offset float32) int {
	s := all(scale)
	o := all(offset)
	for i := range dst[:len(src)] {
		simd.LoadFloat32x4Array(&src[i]).Mul(s).Add(o).StoreArray(&dst[i])
	}
	return 4 * len(src)
}

func clip4(dst, src [][4]float32, low, high float32) int {
	l := all(low)
	h := all(high)
	for i := range dst[:len(src)] {
		x := simd.LoadFloat32x4Array(&src[i])
		h.IfElse(x.Greater(h), l.IfElse(x.Less(l), x)).StoreArray(&dst[i])
	}
	return 4 * len(src)
}

func impute4(dst, src [][4]float32, value float32) int {
	v := all(value)
	for i := range dst[:len(src)] {
		x := simd.LoadFloat32x4Array(&src[i])
		x.IfElse(x.Equal(x), v).StoreArray(&dst[i])
	}
	return 4 * len(src)
}

func outside4(src [][4]float32, low, high float32) bool {
	l := all(low)
	h := all(high)
	found := l.Less(l)
	for i := range src {
		x := simd.LoadFloat32x4Array(&src[i])
		found = found.Or(x.Less(l)).Or(x.Greater(h))
	}
	return some(found)
}

func hasNaN4(src [][4]float32) bool {
	found := all(0).Less(all(0))
	for i := range src {
		x := simd.LoadFloat32x4Array(&src[i])
		found = found.Or(x.NotEqual(x))
	}
	return some(found)
}

func bucketize4(ids []int64, src [][4]float32, boundaries []float32) (int, bool) {
	for i := range src {
		x := simd.LoadFloat32x4Array(&src[i])
		count := simd.BroadcastInt32x4(0)
		for _, boundary := range boundaries {
			count = count.Sub(x.GreaterEqual(all(boundary)).ToInt32x4()) // true is -1
		}
		four := (*[4]int64)(ids[4*i:])
		count.ExtendLo2ToInt64().StoreArray((*[2]int64)(four[:2]))
		count.ExtendHi2ToInt64().StoreArray((*[2]int64)(four[2:]))
	}
	return 4 * len(src), hasNaN4(src)
}

func log1p4(dst, src [][4]float32) int {
	zero := all(0)
	half := all(0.5)
	one := all(1)
	two := all(2)
	c3 := all(2.0 / 3)
	c5 := all(2.0 / 5)
	c7 := all(2.0 / 7)
	c9 := all(2.0 / 9)
	high := all(ln2High)
	low := all(ln2Low)
	largest := all(math.MaxFloat32)
	root := simd.BroadcastInt32x4(rootHalf)
	nan := simd.BroadcastUint32x4(0x7fc00000).BitsToFloat32()
	for i := range dst[:len(src)] {
		x := simd.LoadFloat32x4Array(&src[i])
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
		x.IfElse(x.Equal(zero).Or(x.Greater(largest)), y.IfElse(u.Greater(zero), nan)).StoreArray(&dst[i])
	}
	return 4 * len(src)
}
