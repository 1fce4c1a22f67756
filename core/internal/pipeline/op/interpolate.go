package op

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
)

var interpolateDef = &Def{
	Name: "interpolate",
	Doc:  "Follows straight lines between some points, as an isotonic calibration does, in float64. Past the first or last point it is level.",
	Params: []Param{
		{Name: "x", Type: List, Required: true, Doc: "The points' inputs, in rising order."},
		{Name: "y", Type: List, Required: true, Doc: "Their results."},
	},
	Build: buildInterpolate,
}

func buildInterpolate(b *Builder) Op {
	xs := b.Get("x").Constants(column.Float64).F64
	ys := b.Get("y").Constants(column.Float64).F64
	b.Get("y").Expect(len(ys) == len(xs) && len(ys) > 0, "a number for each x, and at least one")
	previous := math.Inf(-1)
	for i, x := range xs {
		b.Get("x").Expect(x > previous && x*0 == 0, "finite numbers in rising order")
		b.Get("y").Expect(ys[i]*0 == 0, "finite numbers")
		previous = x
	}
	return Op{Type: b.As(0, column.Float64), Map64: func(dst, src []float64) {
		for i, x := range src {
			dst[i] = interpolate(x, xs, ys)
		}
	}}
}

func interpolate(x float64, xs, ys []float64) float64 {
	next, isPoint := slices.BinarySearch(xs, x)
	switch {
	case x != x:
		return x
	case isPoint || next == 0:
		return ys[next]
	case next == len(xs):
		return ys[next-1]
	}
	slope := (ys[next] - ys[next-1]) / (xs[next] - xs[next-1])
	return float64(slope*(x-xs[next-1])) + ys[next-1]
}
