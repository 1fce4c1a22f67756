package expr

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

// Program is a compiled expression. It is immutable: what changes is in a [State].
type Program struct {
	Type column.Type // of the result

	inputs int // The first registers are the inputs.
	result int // This register holds the result.
	steps  []step
}

// step fills a register from up to three earlier ones, or with a constant.
type step struct {
	run      kernel
	args     [3]int
	constant *column.Column
	typ      column.Type
	shape    int
	rounds   bool // Its values are rounded to float32.
	setsRows bool // It has no values, and only gives a list's rows to the steps of its shape.
	fixed    bool // Its values are all one constant, so they last until a chunk needs another number of them.
}

// kernel sets out's values. They have been sized, and none is marked as missing.
type kernel func(out *register, a, b, c *column.Column)

type register struct {
	column.Column
	size   int // This is how many values the last chunk had.
	limits Limiter

	// Kernels keep their scratch memory here.
	index  []int32
	tags   []batch.Tag
	joined *column.Column
}

// State is the memory of one caller of a program. The zero State is ready.
type State struct {
	registers []register
	columns   []*column.Column
}

// Limiter stops a run that would make too many values.
type Limiter interface {
	Allow(row, values, earlier int)
}

// Run computes a chunk into out, whose rows are set. The inputs are of the kinds that [Held] gives.
func (p *Program) Run(s *State, out *column.Column, in []*column.Column, limits Limiter) {
	if s.columns == nil {
		s.registers = make([]register, len(p.steps))
		s.columns = make([]*column.Column, p.inputs+len(p.steps))
		for i := range p.steps {
			s.registers[i].Type = p.steps[i].typ
			s.columns[p.inputs+i] = &s.registers[i].Column
		}
	}
	copy(s.columns, in)
	values := 0
	for i := range p.steps {
		st := &p.steps[i]
		r := &s.registers[i]
		r.Rows = out.Rows
		r.limits = limits
		if st.setsRows {
			st.run(r, s.columns[st.args[0]], s.columns[st.args[1]], nil)
			continue
		}
		if st.typ.Layout == column.List {
			r.Splits = s.columns[st.shape].Splits
		}
		n := r.Len()
		values += n
		if st.shape != scalar {
			limits.Allow(0, 0, values)
		}
		if st.fixed && r.size == n {
			continue
		}
		r.size = n
		if st.constant != nil {
			gather.Take(&r.Column, st.constant, raw.Resize(&r.index, n))
			continue
		}
		r.Missing = r.Missing[:0]
		switch r.Kind {
		case column.Float64:
			raw.Resize(&r.F64, n)
		case column.String:
			raw.Resize(&r.Spans, n)
		default:
			raw.Resize(&r.I64, n)
		}
		st.run(r, s.columns[st.args[0]], s.columns[st.args[1]], s.columns[st.args[2]])
		if st.rounds {
			floats := r.F64
			for i, x := range floats {
				floats[i] = float64(float32(x))
			}
		}
		for i, missing := range r.Missing {
			if missing && r.Kind == column.String {
				r.Spans[i] = column.Span{}
			} else if missing {
				r.I64[i] = 0
			}
		}
	}
	deliver(out, s.columns[p.result])
}

// deliver lends out the values of the result's register.
func deliver(out, result *column.Column) {
	out.Splits = result.Splits
	switch out.Kind {
	case column.Float32:
		matrix.ToFloats(out, result)
	case column.Float64:
		out.F64 = result.F64
	case column.String:
		out.Spans = result.Spans
		out.Text = result.Text
		out.Missing = result.Missing
	default:
		out.I64 = result.I64
		out.Missing = result.Missing
	}
}

// flowMissing makes the values missing that are so in an operand of integers or text.
func (r *register) flowMissing(from *column.Column) {
	for i, missing := range from.Missing {
		if missing && r.Kind == column.Float64 {
			r.F64[i] = column.NaN64()
		} else if missing {
			r.setMissing(i)
		}
	}
}

//go:noinline
func (r *register) setMissing(i int) { r.MarkMissing(i, r.size) }
