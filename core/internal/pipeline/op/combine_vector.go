//go:build wasm && goexperiment.simd

package op

import (
	simd "simd/archsimd"

	"github.com/skewless/skewless/internal/raw"
)

// sumFours does what the scalar function of this name does, in four lanes, and gives the same bits.
func sumFours(dst []float32, width int, table []byte, terms []term, groups []group) int {
	start := int32(0)
	for row, g := range groups {
		scale := simd.BroadcastFloat32x4(g.scale)
		divisor := simd.BroadcastFloat32x4(g.divisor)
		for j := 0; j+4 <= width; j += 4 {
			sum := simd.BroadcastFloat32x4(0)
			for from, to := start, g.first; from < g.end; from, to = to, to+runLength {
				part := simd.BroadcastFloat32x4(0)
				for _, t := range terms[from:to] {
					x := simd.LoadFloat32x4Array(raw.AtAs[[4]float32](table, int(t.at)+4*j))
					part = part.Add(x.Mul(simd.BroadcastFloat32x4(t.weight)))
				}
				sum = sum.Add(part)
			}
			sum.Mul(scale).Div(divisor).StoreArray((*[4]float32)(dst[row*width+j:]))
		}
		start = g.end
	}
	return width &^ 3
}
