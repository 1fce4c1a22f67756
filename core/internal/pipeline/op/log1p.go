package op

import "github.com/skewless/skewless/core/internal/base/vector"

var log1pDef = &Def{
	Name: "log1p",
	Doc:  "Computes the natural logarithm of 1 + x, which is missing at or below -1.",
	Build: func(b *Builder) Op {
		return floatMap(b.Floats(0), vector.Log1p, vector.Log1p64)
	},
}
