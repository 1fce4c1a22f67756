package op

import "github.com/skewless/skewless/core/internal/base/vector"

var clipDef = &Def{
	Name: "clip",
	Doc:  "Keeps numbers within bounds.",
	Params: []Param{
		{Name: "min", Type: PerSlot, Default: `"-Infinity"`, Doc: "Anything less becomes this."},
		{Name: "max", Type: PerSlot, Default: `"Infinity"`, Doc: "Anything greater becomes this."},
	},
	Build: func(b *Builder) Op {
		return b.PerSlot(func(v []float64) Op {
			low := v[0]
			high := v[1]
			b.Get("max").Expect(low <= high, `a number that is not below "min"`)
			return Op{Map32: vector.Clip(float32(low), float32(high)), Map64: vector.Clip(low, high)}
		}, "min", "max")
	},
}
