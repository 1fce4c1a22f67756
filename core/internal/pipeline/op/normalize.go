package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

var normalizeDef = &Def{
	Name: "normalize",
	Doc:  "Joins numbers and vectors side by side, and divides each row by its norm. A row of zeros stays as it is, and one with a missing number has no norm.",
	Many: true,
	Params: []Param{
		{Name: "norm", Type: Choice, Choices: []string{"l1", "l2", "max"}, Default: `"l2"`, Doc: "The sum of magnitudes, the Euclidean length, or the largest magnitude."},
		{Name: "min_norm", Type: Number, Default: "0", Doc: "A row with a smaller norm stays as it is."},
	},
	Build: buildNormalize,
}

func buildNormalize(b *Builder) Op {
	t := joinedFloats(b)
	least := b.Get("min_norm").Number()
	sums := b.Get("norm").Text() == "l1"
	squares := b.Get("norm").Text() == "l2"
	op := Op{Type: t, Run: func(c *Call) {
		out := &c.Out
		from := &c.Out
		out.Kind = column.Float64
		switch {
		case t.Layout == column.Sparse:
			matrix.Compress(out, c.In, Scratch[[]uint64](c))
		case len(c.In) == 1 && t.Kind == column.Float64:
			from = c.In[0]
		default:
			matrix.Join(out, c.In)
		}
		dst := raw.Resize(&out.F64, len(from.F64))
		for row := range out.Rows {
			start, end := out.Row(row)
			values := from.F64[start:end]
			norm := 0.0
			switch {
			case squares:
				for _, x := range values {
					norm += float64(x * x)
				}
				norm = math.Sqrt(norm)
			case sums:
				for _, x := range values {
					norm += math.Abs(x)
				}
			default:
				for _, x := range values {
					norm = max(norm, math.Abs(x))
				}
			}
			if norm == 0 || norm < least {
				norm = 1
			}
			quotients := dst[start:][:len(values)]
			for i, x := range values {
				quotients[i] = x / norm
			}
		}
		out.Kind = t.Kind
		narrow(out)
	}}
	if in := b.In[0]; b.Inputs == 1 && !in.Type.ID {
		op.Label = in.Label
	}
	return op
}
