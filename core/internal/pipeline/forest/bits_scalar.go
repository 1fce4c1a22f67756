//go:build !(wasm && goexperiment.simd)

package forest

import "github.com/skewless/skewless/internal/raw"

// divide takes 128 rows through one split. The comment at the top of lanes.go explains it.
func divide(middle, plane, low, high, right *pair) {
	a := high[0] | low[0]&right[0]
	b := high[1] | low[1]&right[1]
	*middle = pair{a, b}
	plane[0] ^= a
	plane[1] ^= b
}

// intersect leaves in dst the bits that all five masks have. They are as long as it is.
func intersect(dst, a, b, c, d, e []pair) {
	for i := range int32(len(dst)) {
		v := raw.At(a, i)
		w := raw.At(b, i)
		x := raw.At(c, i)
		y := raw.At(d, i)
		z := raw.At(e, i)
		*raw.At(dst, i) = pair{v[0] & w[0] & x[0] & y[0] & z[0], v[1] & w[1] & x[1] & y[1] & z[1]}
	}
}
