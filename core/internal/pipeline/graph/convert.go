package graph

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/internal/raw"
)

// convert returns a step with the column of s in the type that an op asked for.
func (pl *plan) convert(s *step, want column.Type) *step {
	sparse := want.Layout == column.Sparse
	switch {
	case s.typ.Kind != want.Kind || s.typ.ID != want.ID:
		floats := pl.form(s, s.typ.Of(want.Kind), s.context, toFloats)
		floats.op.Elementwise = true
		return pl.convert(floats, want)
	case sparse && s.typ.Layout != column.Sparse:
		return pl.form(s, want, s.context, toSparse)
	case !sparse && s.typ.Layout == column.Sparse:
		return pl.form(s, want, s.context, toDense)
	}
	return s
}

// perRow returns a step with the column of s for every row of the batch.
func (pl *plan) perRow(s *step) *step {
	if !s.context {
		return s
	}
	return pl.form(s, s.typ, false, broadcast)
}

// form returns the one step that converts s to that type.
func (pl *plan) form(s *step, t column.Type, context bool, run func(*op.Call)) *step {
	for _, f := range s.forms {
		if f.typ == t && f.context == context {
			return f
		}
	}
	f := pl.add(&step{node: s.node, op: op.Op{Type: t, Run: run}, from: []*step{s}, typ: t, context: context, converts: true})
	s.forms = append(s.forms, f)
	return f
}

func toFloats(c *op.Call) { matrix.ToFloats(&c.Out, c.In[0]) }
func toDense(c *op.Call)  { matrix.Join(&c.Out, c.In) }
func toSparse(c *op.Call) { matrix.Compress(&c.Out, c.In, op.Scratch[[]uint64](c)) }

// broadcast repeats the context's one row.
func broadcast(c *op.Call) {
	in := c.In[0]
	out := &c.Out
	c.Allow(0, 0, out.Rows*in.Len())
	repeat(&out.F32, in.F32, out.Rows)
	repeat(&out.F64, in.F64, out.Rows)
	repeat(&out.I64, in.I64, out.Rows)
	repeat(&out.Spans, in.Spans, out.Rows)
	repeat(&out.Missing, in.Missing, out.Rows)
	out.Text = in.Text
	if len(in.Splits) > 0 {
		for row := range raw.Resize(&out.Splits, out.Rows+1) {
			out.Splits[row] = int32(row * in.Len())
		}
	}
}

func repeat[T any](dst *[]T, values []T, times int) {
	all := raw.Resize(dst, len(values)*times)
	for done := copy(all, values); done < len(all); {
		done += copy(all[done:], all[:done])
	}
}
