//go:build wasm && goexperiment.simd

package forest

import simd "simd/archsimd"

// divide is the vector form of the function in bits_scalar.go.
func divide(middle, plane, low, high, right *pair) {
	rows := simd.LoadUint64x2Array(low).And(simd.LoadUint64x2Array(right)).Or(simd.LoadUint64x2Array(high))
	rows.StoreArray(middle)
	simd.LoadUint64x2Array(plane).Xor(rows).StoreArray(plane)
}
