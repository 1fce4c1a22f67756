//go:build !(wasm && goexperiment.simd)

package forest

// divide takes 128 rows through one split. The comment at the top of lanes.go explains it.
func divide(middle, plane, low, high, right *[2]uint64) {
	a := high[0] | low[0]&right[0]
	b := high[1] | low[1]&right[1]
	*middle = [2]uint64{a, b}
	plane[0] ^= a
	plane[1] ^= b
}
