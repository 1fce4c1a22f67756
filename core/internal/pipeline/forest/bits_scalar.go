//go:build !(wasm && goexperiment.simd)

package forest

// divide takes 128 rows through one split. The comment at the top of lanes.go explains it.
func divide(middle, plane, low, high, right *pair) {
	a := high[0] | low[0]&right[0]
	b := high[1] | low[1]&right[1]
	*middle = pair{a, b}
	plane[0] ^= a
	plane[1] ^= b
}
