package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

var normalizeDef = &Def{
	Name: "normalize",
	Doc:  "Joins numbers and vectors side by side, and divides each row by its norm. A row of zeros stays as it is, and one with a missing number has no norm.",
	Many: true,
	Params: []Param{
		{Name: "norm", Type: Choice, Choices: norms, Default: `"l2"`, Doc: "The sum of magnitudes, the Euclidean length, or the largest magnitude."},
		{Name: "min_norm", Type: Number, Default: "0", Doc: "A row with a smaller norm stays as it is."},
	},
	Build: buildNormalize,
}

var norms = []string{l1Norm: "l1", l2Norm: "l2", maxNorm: "max"}

const (
	l1Norm = iota
	l2Norm
	maxNorm
)

func buildNormalize(b *Builder) Op {
	t := joinedFloats(b)
	n := normalizer{joined: t, norm: b.Get("norm").Choice(norms...), least: b.Get("min_norm").Number()}
	op := Op{Type: t, Run: n.run}
	if b.Inputs == 1 && !b.In[0].Type.ID {
		op.Label = b.In[0].Label
	}
	return op
}

type normalizer struct {
	joined column.Type
	norm   int
	least  float64
}

type normalizeScratch struct {
	order    []uint64
	divisors []float64
}

func (n *normalizer) run(c *Call) {
	scratch := Scratch[normalizeScratch](c)
	out := &c.Out
	from := out
	out.Kind = column.Float64
	switch {
	case n.joined.Layout == column.Sparse:
		matrix.Compress(out, c.In, &scratch.order)
	case len(c.In) == 1 && n.joined.Kind == column.Float64:
		from = c.In[0]
	default:
		matrix.Join(out, c.In)
	}
	dst := raw.Resize(&out.F64, len(from.F64))
	divisors := raw.Resize(&scratch.divisors, out.Rows)
	n.findDivisors(divisors, from)
	if n.joined.Layout == column.Sparse {
		for row, divisor := range divisors {
			start, end := out.Row(row)
			for i := start; i < end; i++ {
				dst[i] /= divisor
			}
		}
	} else {
		vector.DivideRows(dst, from.F64, out.Width, divisors)
	}
	out.Kind = n.joined.Kind
	narrow(out)
}

// findDivisors gives each row its norm, or 1 if it stays as it is.
func (n *normalizer) findDivisors(divisors []float64, from *column.Column) {
	for row := range divisors {
		start, end := from.Row(row)
		values := from.F64[start:end]
		norm := 0.0
		switch n.norm {
		case l1Norm:
			for _, x := range values {
				norm += math.Abs(x)
			}
		case l2Norm:
			for _, x := range values {
				norm += float64(x * x)
			}
			norm = math.Sqrt(norm)
		default:
			for _, x := range values {
				norm = max(norm, math.Abs(x))
			}
		}
		if norm == 0 || norm < n.least {
			norm = 1
		}
		divisors[row] = norm
	}
}
