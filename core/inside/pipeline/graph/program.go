package graph

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/pipeline/op"
	"github.com/skewless/skewless/core/inside/pipeline/output"
	"github.com/skewless/skewless/core/inside/read/validate"
)

// program is a plan with the memory to run it.
type program struct {
	*plan
	onContext, onRows stage
	columns           []*column.Column // by step
	writers           []*output.Writer
	written           [][]*column.Column // for each writer
	buffers           []*[]byte
	oneRow            *oneRow // made when it is first needed

	names   []string // the batch's columns
	reads   []string // those that are read, in the order of a chunk
	absent  []*step  // inputs that the batch should have as columns, and lacks
	hints   []string // for the first of those
	keyed   bool
	special []string          // of the names, those that have changed the plan
	watched hashtable.Strings // other keys that would

	rowBytes, stepBytes int // of one row: in the dense outputs, and about what the steps' columns take
	chunkRows           int
	hasCSVOptions       bool // some input reads CSV cells in its own way
}

// stage is the steps that run on a chunk of the batch, or on its context.
type stage struct {
	readers []reading
	calls   []*call
}

type reading struct {
	*validate.Reader
	step   *step
	column int // in the chunk, or -1
}

type call struct {
	run   func(*op.Call)
	map32 func(dst, src []float32)
	map64 func(dst, src []float64)
	src   *column.Column
	rows  int // if not the chunk's
	op.Call
}

const (
	// chunkBytes is about the most that a chunk's dense columns should take.
	chunkBytes = 4 << 20
	// cachedBytes is what a chunk of narrow rows may grow to, so that the cost of starting one is shared by more.
	cachedBytes = 128 << 10
	// unsizedBytes is a guess at what a row's string or list takes.
	unsizedBytes = 128
)

func newProgram(pl *plan, r *Run, names []string, keyed bool) *program {
	p := &program{plan: pl, names: slices.Clone(names), keyed: keyed, columns: make([]*column.Column, len(pl.steps))}
	var reads hashtable.Strings
	guessed := 1
	for i, s := range pl.steps {
		st := &p.onRows
		if s.context {
			st = &p.onContext
		}
		if s.input != nil {
			reader := validate.NewReader(s.input, s.node.Subject, &r.recorder, r.req.warns())
			st.readers = append(st.readers, reading{reader, s, p.locate(s, &reads, keyed)})
			p.columns[i] = &reader.Out
			p.hasCSVOptions = p.hasCSVOptions || s.input.KeepSpaces || s.input.CSVMissing != nil
		} else if !s.op.Joins || s.uses > 0 {
			c := newCall(s, p.columnsOf(s.from), r)
			st.calls = append(st.calls, c)
			p.columns[i] = &c.Out
		}
		if s.typ.Layout <= column.Vector && p.columns[i] != nil {
			p.stepBytes += 8 * s.typ.Width
		}
		if s.typ.Layout == column.List || s.typ.Kind == column.String {
			guessed += unsizedBytes
		}
	}
	for _, out := range pl.outputs {
		if r.req.Mode == Transform {
			p.addWriter(out)
		}
	}
	p.buffers = append(p.buffers, &r.marks)
	perRow := guessed + p.stepBytes + p.rowBytes
	p.chunkRows = max(1, min(batch.ChunkRows, chunkBytes/perRow))
	if r.req.Mode != Observe {
		p.chunkRows *= max(1, min(8, cachedBytes/(batch.ChunkRows*perRow)))
	}
	p.watch(&reads)
	return p
}

// locate returns where an input is in a chunk, or -1 if the batch lacks it.
func (p *program) locate(s *step, reads *hashtable.Strings, keyed bool) int {
	name := s.input.Column
	if s.context {
		return p.context.Find([]byte(name))
	}
	if !keyed && !has(p.given, name) {
		if s.input.Default == nil {
			p.absent = append(p.absent, s)
		}
		return -1
	}
	at, added := reads.Add([]byte(name))
	if added {
		p.reads = append(p.reads, name)
	}
	return at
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

func (p *program) addWriter(out plannedOutput) {
	w := output.NewWriter(out.Format)
	p.written = append(p.written, p.columnsOf(out.from))
	p.writers, p.rowBytes = append(p.writers, w), p.rowBytes+w.RowBytes()
	for part := range output.Parts {
		if w.Has(part) {
			p.buffers = append(p.buffers, &w.Buffers[part])
		}
	}
}

// watch lists the keys whose arrival would supply a feature, bring a training input or contradict the context.
func (p *program) watch(reads *hashtable.Strings) {
	needed := make([]bool, len(p.stepOf))
	for _, out := range p.pipeline.File.Outputs {
		if p.req.Mode == Validate {
			p.need(p.pipeline.Node(out.From.Text()), needed)
		}
	}
	for i, n := range p.pipeline.Nodes {
		name := n.Name
		if n.Input != nil {
			name = n.Input.Column
		}
		supplies := n.Input == nil && !n.IsRule && n.Unfitted == nil && !p.pipeline.isColumn(name) && (p.stepOf[i] != nil || needed[i])
		brings := n.Input != nil && n.training
		if has(p.given, name) && (n.Input == nil || n.training) {
			p.special = append(p.special, name)
		}
		if (supplies || brings) && !p.isGiven(name) && !has(reads, name) {
			p.watched.Add([]byte(name))
		}
	}
	for _, name := range p.req.Context {
		if p.pipeline.knows(name) {
			p.watched.Add([]byte(name))
		}
	}
}

// suits reports whether a batch with those names would have the same program.
func (p *program) suits(names []string, keyed bool) bool {
	if same := slices.Equal(names, p.names); same || !keyed || !p.keyed {
		return same && keyed == p.keyed
	}
	for _, name := range names {
		if has(&p.watched, name) {
			return false
		}
	}
	if len(p.special) == 0 {
		return true
	}
	given := indexOf(names)
	for _, name := range p.special {
		if !has(given, name) {
			return false
		}
	}
	return true
}

// firstDifference returns a name that makes another program give other results than this one, or "".
func (p *program) firstDifference(next *program) string {
	for _, name := range next.names {
		n := p.pipeline.Node(name)
		if has(&p.watched, name) && (n != nil && n.Input == nil || len(next.writers) != len(p.writers) || p.req.Mode == Transform && len(next.steps) != len(p.steps)) {
			return name
		}
	}
	return ""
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
			c.map32(column.Resize(&c.Out.F32, len(c.src.F32)), c.src.F32)
		case c.map64 != nil:
			c.map64(column.Resize(&c.Out.F64, len(c.src.F64)), c.src.F64)
		default:
			c.Out.I64 = c.src.I64 // see op.Op.Scatters
		}
		if c.Out.Layout == column.List {
			c.Out.Splits = c.src.Splits
		}
	}
}
