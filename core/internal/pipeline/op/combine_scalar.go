//go:build !(wasm && goexperiment.simd)

package op

import "github.com/skewless/skewless/internal/raw"

// sumFours sums four slots at a time, in registers. It returns how many slots it did, and leaves the rest to its caller.
func sumFours(dst []float32, width int, table []byte, terms []term, groups []group) int {
	start := int32(0)
	for row, g := range groups {
		for j := 0; j+4 <= width; j += 4 {
			var a, b, c, d float32
			for from, to := start, g.first; from < g.end; from, to = to, to+runLength {
				var p, q, r, s float32
				for _, t := range terms[from:to] {
					x := raw.AtAs[[4]float32](table, int(t.at)+4*j)
					p = p + float32(x[0]*t.weight)
					q = q + float32(x[1]*t.weight)
					r = r + float32(x[2]*t.weight)
					s = s + float32(x[3]*t.weight)
				}
				a = a + p
				b = b + q
				c = c + r
				d = d + s
			}
			a = a * g.scale
			b = b * g.scale
			c = c * g.scale
			d = d * g.scale
			if g.divisor != 1 {
				a = a / g.divisor
				b = b / g.divisor
				c = c / g.divisor
				d = d / g.divisor
			}
			to := (*[4]float32)(dst[row*width+j:])
			to[0] = a
			to[1] = b
			to[2] = c
			to[3] = d
		}
		start = g.end
	}
	return width &^ 3
}
