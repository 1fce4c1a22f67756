//go:build wasm && goexperiment.simd

package forest

import (
	simd "simd/archsimd"

	"github.com/skewless/skewless/internal/raw"
)

// These are the vector forms of the functions in bits_scalar.go.

func divide(middle, plane, low, high, right *pair) {
	rows := simd.LoadUint64x2Array(low).And(simd.LoadUint64x2Array(right)).Or(simd.LoadUint64x2Array(high))
	rows.StoreArray(middle)
	simd.LoadUint64x2Array(plane).Xor(rows).StoreArray(plane)
}

func intersect(dst, a, b, c, d, e []pair) {
	for i := range int32(len(dst)) {
		firstTwo := simd.LoadUint64x2Array(raw.At(a, i)).And(simd.LoadUint64x2Array(raw.At(b, i)))
		nextTwo := simd.LoadUint64x2Array(raw.At(c, i)).And(simd.LoadUint64x2Array(raw.At(d, i)))
		firstTwo.And(nextTwo).And(simd.LoadUint64x2Array(raw.At(e, i))).StoreArray(raw.At(dst, i))
	}
}
