package graph

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// program is a plan with the memory to run it.
type program struct {
	*plan
	onContext, onRows stage
	columns           []*column.Column   // It has the column of each step.
	writers           []*output.Writer   // It has the writer of each output.
	written           [][]*column.Column // It has the columns that each writer writes.
	returned          []*output.Writer   // The caller gets the buffers of these writers. There are none when validating.
	buffers           []*[]byte
	oneRow            *oneRow // It is made when it is first needed.

	plannedFor   []int    // These are the columns that were given, as names.appendGiven lists them.
	contextReads []string // These are the context's keys that are read.
	absent       []*step  // These are inputs that a table should have as columns, and lacks.
	hints        []string // These are hints for the first of those inputs.
	growing      []int    // These are the bound columns whose text or lists become lists.

	rowBytes      int // This is what one row takes in the dense outputs that are returned.
	stepBytes     int // This is about what one row takes in the steps' columns.
	chunkRows     int
	hasCSVOptions bool // Some input reads CSV cells in its own way.
}

// stage is the steps that run on a chunk of the batch, or on its context.
type stage struct {
	readers []reading
	calls   []*call

	bound    []int              // These are the columns of its chunks, as numbers in names.bindable.
	subjects []validate.Subject // It has the first input that reads each of those columns. Its Order is 0 if none does.
	placeOf  []int              // This is the inverse of bound, plus one.
}

type reading struct {
	*validate.Reader
	step   *step
	column int // This is its place in the chunk, or -1.
}

type call struct {
	run   func(*op.Call)
	map32 func(dst, src []float32)
	map64 func(dst, src []float64)
	src   *column.Column
	rows  int // This is how many rows it runs on, if they are more than the chunk's.
	op.Call
}

const (
	// chunkBytes is about the most that a chunk's dense columns should take.
	chunkBytes = 4 << 20
	// cachedBytes is what a chunk of narrow rows may grow to, so that the cost of starting one is shared by more.
	cachedBytes = 128 << 10
	// unsizedBytes is a guess at what a row's string or list takes.
	unsizedBytes = 128
	// widestChecked is the width past which validation checks a matrix in its sparse form, which is then quicker to make.
	widestChecked = 2048
)

func newProgram(pl *plan, r *Run, batchNames []string, keyed bool) *program {
	p := &program{plan: pl, plannedFor: slices.Clone(r.selection.given), columns: make([]*column.Column, len(pl.steps))}
	var suspects []bool
	if !keyed {
		suspects = r.names.suspects(batchNames, r.req.Context)
	}
	for i, s := range pl.steps {
		st := &p.onRows
		if s.context {
			st = &p.onContext
		}
		if s.input != nil {
			p.addReader(st, s, r, suspects)
		} else if !s.op.Joins || s.uses > 0 {
			c := newCall(s, p.columnsOf(s.from), r)
			st.calls = append(st.calls, c)
			p.columns[i] = &c.Out
		}
	}
	for _, name := range r.req.AlsoBound {
		if number := r.names.numberOf(name); number >= 0 && (keyed || has(p.given, name)) {
			p.onRows.bind(number, validate.Subject{})
		}
	}
	if r.req.Mode != Observe {
		p.addWriters()
	}
	p.buffers = append(p.buffers, &r.marks)
	p.sizeChunks()
	p.findGrowing()
	return p
}

// addReader reads an input or a supplied feature. There are suspects only if the batch is a table; see names.suspects.
func (p *program) addReader(st *stage, s *step, r *Run, suspects []bool) {
	in := s.input
	number := r.names.numberOf(in.Column)
	place := -1
	if s.context || suspects == nil || has(p.given, in.Column) {
		place = st.bind(number, s.node.Subject)
	} else if in.Default == nil || suspects[number] {
		p.absent = append(p.absent, s)
	}
	reader := validate.NewReader(in, s.node.Subject, &r.recorder, r.req.warns())
	st.readers = append(st.readers, reading{reader, s, place})
	p.columns[s.index] = &reader.Out
	p.hasCSVOptions = p.hasCSVOptions || in.HasCSVOptions()
}

// bind returns where the stage's chunks have a column, and gives it a place the first time.
func (st *stage) bind(number int, subject validate.Subject) int {
	for len(st.placeOf) <= number {
		st.placeOf = append(st.placeOf, 0)
	}
	if st.placeOf[number] == 0 {
		st.bound = append(st.bound, number)
		st.subjects = append(st.subjects, subject)
		st.placeOf[number] = len(st.bound)
	}
	return st.placeOf[number] - 1
}

func (p *program) columnsOf(steps []*step) (columns []*column.Column) {
	for _, s := range steps {
		columns = append(columns, p.columns[s.index])
	}
	return columns
}

func newCall(s *step, in []*column.Column, r *Run) *call {
	c := &call{run: s.op.Run, map32: s.op.Map32, map64: s.op.Map64}
	c.In = in
	c.Out.Type = s.typ
	c.Recorder = &r.recorder
	c.Subject = s.node.Subject
	c.Limits = &r.pipeline.Limits
	if c.run == nil || s.op.Scatters {
		c.run = nil
		c.src = in[0]
	}
	return c
}

// addWriters gives each output a writer. Validation has them too, so that it refuses what they would.
func (p *program) addWriters() {
	validates := p.req.Mode == Validate
	for _, out := range p.outputs {
		if validates && out.Matrix && out.Type.Width > widestChecked {
			out.Layout = output.Sparse
		}
		w := output.NewWriter(out.Format)
		p.writers = append(p.writers, w)
		p.written = append(p.written, p.columnsOf(out.from))
		if validates {
			continue
		}
		p.returned = append(p.returned, w)
		p.rowBytes += w.RowBytes()
		for part := range output.Parts {
			if w.Has(part) {
				p.buffers = append(p.buffers, &w.Buffers[part])
			}
		}
	}
}

// sizeChunks chooses the rows of a chunk by about what a row takes.
func (p *program) sizeChunks() {
	perRow := 1
	for i, s := range p.steps {
		if s.typ.Layout <= column.Vector && p.columns[i] != nil {
			p.stepBytes += 8 * s.typ.Width
		}
		if s.typ.Layout == column.List || s.typ.Kind == column.String {
			perRow += unsizedBytes
		}
	}
	perRow += p.stepBytes
	for _, w := range p.writers {
		perRow += w.RowBytes()
	}
	p.chunkRows = max(1, min(batch.ChunkRows, chunkBytes/perRow))
	if p.req.Mode != Observe {
		p.chunkRows *= max(1, min(8, cachedBytes/(batch.ChunkRows*perRow)))
	}
}

// findGrowing lists the columns from which text or a list leads to a computed list. Their rows may take any amount of memory.
func (p *program) findGrowing() {
	feedsList := make([]bool, len(p.steps))
	for i, s := range slices.Backward(p.steps) {
		isUnsized := s.typ.Layout == column.List || s.typ.Kind == column.String
		for _, from := range s.from {
			feedsList[from.index] = feedsList[from.index] || s.typ.Layout == column.List || feedsList[i] && isUnsized
		}
	}
	for _, r := range p.onRows.readers {
		isUnsized := r.step.typ.Layout == column.List || r.step.typ.Kind == column.String
		if isUnsized && feedsList[r.step.index] && r.column >= 0 {
			p.growing = append(p.growing, r.column)
		}
	}
}

func (st *stage) run(chunk *batch.Chunk) {
	for _, r := range st.readers {
		r.Read(chunk, r.column)
	}
	for _, c := range st.calls {
		c.Out.Rows = max(chunk.Rows, c.rows)
		switch {
		case c.run != nil:
			c.run(&c.Call)
			continue
		case c.map32 != nil:
			c.map32(raw.Resize(&c.Out.F32, len(c.src.F32)), c.src.F32)
		case c.map64 != nil:
			c.map64(raw.Resize(&c.Out.F64, len(c.src.F64)), c.src.F64)
		default:
			c.Out.I64 = c.src.I64 // The ids are the slots, as op.Op.Scatters promises.
		}
		if c.Out.Layout == column.List {
			c.Out.Splits = c.src.Splits
		}
	}
}
