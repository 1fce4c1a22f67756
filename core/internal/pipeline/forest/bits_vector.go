//go:build wasm && goexperiment.simd

package forest

import simd "simd/archsimd"

// These are the vector forms of the functions in bits_scalar.go.

func divide(middle, plane, low, high, right *pair) {
	rows := simd.LoadUint64x2Array(low).And(simd.LoadUint64x2Array(right)).Or(simd.LoadUint64x2Array(high))
	rows.StoreArray(middle)
	simd.LoadUint64x2Array(plane).Xor(rows).StoreArray(plane)
}

func intersect(dst, a, b, c, d, e []pair) {
	for i := range int32(len(dst)) {
		both := simd.LoadUint64x2Array(at(a, i)).And(simd.LoadUint64x2Array(at(b, i)))
		others := simd.LoadUint64x2Array(at(c, i)).And(simd.LoadUint64x2Array(at(d, i)))
		both.And(others).And(simd.LoadUint64x2Array(at(e, i))).StoreArray(at(dst, i))
	}
}
