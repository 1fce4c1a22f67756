package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/expr"
)

var exprDef = &Def{
	Name: "expr",
	Doc:  "Computes an expression over inputs and features: arithmetic, conditions, text, dates, distances and aggregates of lists.",
	Params: []Param{
		{Name: "expr", Type: Text, Required: true, Doc: `The expression, such as "100 * (price - cost) / cost".`},
		{Name: "infinite", Type: Flag, Default: "false", Doc: "Makes 1/0 and log(0) infinite, as NumPy does, and not missing."},
		{Name: "wrap", Type: Flag, Default: "false", Doc: "Makes an integer that overflows wrap around, as NumPy does, and not be missing."},
	},
	Inputs: func(b *Builder) []string { return expr.Parse(b.Get("expr")).Names },
	Build: func(b *Builder) Op {
		types := make([]column.Type, len(b.In))
		for i, in := range b.In {
			types[i] = in.Want
			if expr.Held(in.Want.Kind) == column.Float64 {
				b.As(i, column.Float64)
			}
		}
		options := expr.Options{Infinite: b.Get("infinite").Flag(), Wrap: b.Get("wrap").Flag()}
		program := expr.Parse(b.Get("expr")).Compile(types, options)
		return Op{Type: program.Type, Run: func(c *Call) { program.Run(Scratch[expr.State](c), &c.Out, c.In, c) }}
	},
}
