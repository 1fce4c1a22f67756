package graph

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/read/validate"
)

// oneRow is a program rearranged for a batch of one row, where starting a kernel costs more than its work.
// Scalars that are read alike become the rows of one column, and one call applies an elementwise
// op to each of them. The kernels, and so the bits, are the same.
type oneRow struct {
	groups []*validate.Group
	stage
	from    [][]*column.Column // It has the columns that each writer writes.
	windows *[]*window         // These are the windows that the latest window call will update.

	lanes   []lane           // It has the lane of each step.
	columns []*column.Column // It has the column of each step. A step that has a lane gets one only when it is needed by itself.
}

// lane is the row of a shared column that holds a step's value.
type lane struct {
	shared *column.Column
	row    int
}

func newOneRow(p *program, r *Run) *oneRow {
	o := &oneRow{lanes: make([]lane, len(p.steps)), columns: make([]*column.Column, len(p.steps))}
	consumers := laneConsumers(p.steps)
	for _, members := range o.groupReaders(p) {
		o.share(members, consumers, r)
	}
	o.addWindowCall() // Every shared column is ready by now, so one call can show all the rest.
	for _, s := range p.steps {
		switch {
		case s.input != nil || o.lanes[s.index].shared != nil || p.columns[s.index] == nil:
		case s.op.Scatters && o.lanes[s.from[0].index].shared != nil:
			o.columns[s.index] = o.window(o.lanes[s.from[0].index], s.typ, 1, 1)
		default:
			c := newCall(s, o.columnsOf(s.from, s.op.Joins || s.op.ReadsParts), r)
			o.calls = append(o.calls, c)
			o.columns[s.index] = &c.Out
		}
	}
	for i, w := range p.writers {
		o.from = append(o.from, o.columnsOf(p.outputs[i].from, w.Layout == output.Dense))
	}
	return o
}

// groupReaders returns the steps of each group.
func (o *oneRow) groupReaders(p *program) (members [][]*step) {
	for _, read := range p.onRows.readers {
		at, row := o.join(read)
		if at < 0 {
			o.readers = append(o.readers, read)
			o.columns[read.step.index] = &read.Out
			continue
		}
		if at == len(members) {
			members = append(members, nil)
		}
		o.lanes[read.step.index] = lane{&o.groups[at].Out, row}
		members[at] = append(members[at], read.step)
	}
	return members
}

// join puts a reader in a group, and returns the index of that and its row there, or -1.
func (o *oneRow) join(read reading) (at, row int) {
	fresh := validate.NewGroup(read.Reader)
	if fresh == nil || read.column < 0 {
		return -1, 0
	}
	for at, g := range o.groups {
		if row, ok := g.Add(read.Reader, read.column); ok {
			return at, row
		}
	}
	o.groups = append(o.groups, fresh)
	return o.join(read)
}

// columnsOf returns the columns of some steps. Those that are to be joined, and are neighbours, become one vector.
func (o *oneRow) columnsOf(steps []*step, joined bool) (columns []*column.Column) {
	for i := 0; i < len(steps); i++ {
		s := steps[i]
		first := o.lanes[steps[i].index]
		n := 1
		for joined && first.shared != nil && i+1 < len(steps) && o.lanes[steps[i+1].index] == (lane{first.shared, first.row + n}) {
			i++
			n++
		}
		if n > 1 {
			t := s.typ
			t.Layout = column.Vector
			t.Width = n
			columns = append(columns, o.window(first, t, 1, n))
			continue
		}
		if o.columns[s.index] == nil {
			o.columns[s.index] = o.window(first, s.typ, 1, 1)
		}
		columns = append(columns, o.columns[s.index])
	}
	return columns
}

// window is a column that shows some of the values of a shared one.
type window struct {
	column.Column
	shared     *column.Column
	start, end int
}

// window returns a column of that type and rows, which shows some lanes from the first on.
func (o *oneRow) window(first lane, t column.Type, rows, lanes int) *column.Column {
	w := &window{column.Column{Type: t, Rows: rows}, first.shared, first.row, first.row + lanes}
	*o.windows = append(*o.windows, w)
	return &w.Column
}

// addWindowCall adds a call that points the windows made from now on at their shared columns' values.
func (o *oneRow) addWindowCall() {
	windows := new([]*window)
	o.windows = windows
	o.calls = append(o.calls, &call{run: func(*op.Call) {
		for _, w := range *windows {
			from := w.shared
			switch from.Kind {
			case column.Float32:
				w.F32 = from.F32[w.start:w.end]
			case column.Float64:
				w.F64 = from.F64[w.start:w.end]
			case column.String:
				w.Spans = from.Spans[w.start:w.end]
				w.Text = from.Text
			default:
				w.I64 = from.I64[w.start:w.end]
			}
			w.Missing = w.Missing[:0]
			if len(w.shared.Missing) > 0 && w.Layout != column.Sparse {
				w.Missing = w.shared.Missing[w.start:w.end]
			}
		}
	}})
}

// tryOneRow computes a chunk and prepares the writers. It gives up if a missing or an infinite number reaches an
// output, since saying where that came from takes each step's own column.
func (r *Run) tryOneRow(chunk *batch.Chunk) bool {
	if chunk.Rows != 1 || len(chunk.Sources) > 0 || len(r.rules) > 0 || len(r.req.Context) > 0 || r.req.Mode == Observe || r.req.plain {
		return false
	}
	if chunk.Separator != 0 && r.hasCSVOptions {
		return false
	}
	if r.oneRow == nil {
		r.oneRow = newOneRow(r.program, r)
	}
	o := r.oneRow
	for _, g := range o.groups {
		g.Read(chunk)
	}
	o.run(chunk)
	for i, w := range r.writers {
		if w.Prepare(1, o.from[i]) && (w.MissingPart(0) >= 0 || w.InfinitePart(0) >= 0) {
			for _, prepared := range r.writers[:i+1] {
				prepared.Discard()
			}
			return false
		}
	}
	return true
}
