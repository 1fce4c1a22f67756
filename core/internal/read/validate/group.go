package validate

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

// Group reads several scalar inputs of one row as if they were the rows of one column, since for one row
// the cost of a reader is all in getting started. A value that is not plainly fine goes to its own reader.
type Group struct {
	// Reader converts the cells, and its Out has a row for each member.
	*Reader
	members []*Reader
	columns []int // These are places in a chunk.
	ranges  []valueRange
	sets    []valueSet
	cells   batch.Cells
}

// valueRange is where a member's value needs no more than converting. It is empty if none is that simple.
type valueRange struct {
	member    int
	low, high float64
}

// valueSet is strings that a member's value must be among, or must not be, to need no more than converting.
type valueSet struct {
	member int
	values *hashtable.Values
	among  bool
}

// NewGroup returns an empty group that the reader can join, or nil if it can join none.
func NewGroup(r *Reader) *Group {
	in := r.in
	ownsText := in.Type.Kind == column.String && (in.Default != nil || in.NullValue != nil || in.Coerce)
	if in.Type.Layout != column.Scalar || in.Supplied || in.NaNIsValue || ownsText {
		return nil
	}
	g := &Group{Reader: NewReader(&spec.Input{Type: in.Type, Style: in.Style}, Subject{}, nil, false)}
	g.bounds = r.bounds
	return g
}

// Add makes the reader of column j a member if it converts as the others do, and returns its row.
// The reader must be one that [NewGroup] gives a group for.
func (g *Group) Add(r *Reader, j int) (row int, ok bool) {
	in := r.in
	if in.Type != g.in.Type || r.bounds != g.bounds || in.Style != g.in.Style {
		return 0, false
	}
	row = len(g.members)
	g.members = append(g.members, r)
	g.columns = append(g.columns, j)
	g.Out.Rows++
	g.cells.Tags = append(g.cells.Tags, batch.Absent)
	g.cells.Bits = append(g.cells.Bits, 0)
	if r.plain && (!in.Type.Kind.IsFloat() || !in.Required && in.Default == nil) {
		return row, true
	}
	if in.Type.Kind == column.String && !checksLength(&in.Errors) && !checksLength(&in.Warnings) {
		g.addSet(valueSet{row, in.MissingValues, false})
		g.addSet(valueSet{row, in.Errors.Values, true})
		if r.warnings {
			g.addSet(valueSet{row, in.Warnings.Values, true})
		}
		return row, true
	}
	simple := valueRange{row, -math.MaxFloat64, math.MaxFloat64}
	simple.narrow(&in.Errors)
	if r.warnings {
		simple.narrow(&in.Warnings)
	}
	if in.MissingValues != nil || in.Type.Kind > column.Int64 {
		simple.low = math.Inf(1)
	}
	g.ranges = append(g.ranges, simple)
	return row, true
}

func (g *Group) addSet(set valueSet) {
	if set.values != nil {
		g.sets = append(g.sets, set)
	}
}

func (v *valueRange) narrow(rules *spec.Rules) {
	// A bound is drawn in to where every integer is exact as a float.
	if rules.Min != nil {
		v.low = max(v.low, rules.Min.Float(0), -maxSafeInteger)
	}
	if rules.Max != nil {
		v.high = min(v.high, rules.Max.Float(0), maxSafeInteger)
	}
	if rules.Values != nil || v.low > maxSafeInteger || v.high < -maxSafeInteger {
		v.low = math.Inf(1)
	}
}

// Read reads a chunk of one row whose columns are all in cells.
func (g *Group) Read(chunk *batch.Chunk) {
	cells := &g.cells
	out := &g.Out
	tags := cells.Tags[:len(g.columns)]
	bits := cells.Bits[:len(g.columns)]
	for i, j := range g.columns {
		at := j * chunk.Stride
		tags[i] = chunk.Cells.Tags[at]
		bits[i] = chunk.Cells.Bits[at]
	}
	if len(chunk.Cells.ItemTags) > 0 {
		lists := batch.Cells{Tags: tags, Bits: bits, ItemTags: chunk.Cells.ItemTags, ItemBits: chunk.Cells.ItemBits}
		g.unwrap(&lists)
		copy(tags, lists.Tags)
		copy(bits, lists.Bits)
	}
	out.Missing = out.Missing[:0]
	for i := g.convertQuickly(tags, bits, chunk.Cells.Text, 0); i < len(tags); {
		cells.Text = chunk.Cells.Text
		g.decimalComma = chunk.DecimalComma
		next := g.convertRun(cells, i)
		if next == i {
			g.readMember(chunk, i)
			next++
		}
		i = g.convertQuickly(tags, bits, nil, next)
	}
	for _, set := range g.sets {
		isAmong := set.values.FindString(out, set.member) >= 0
		if isAmong != set.among {
			g.readMember(chunk, set.member)
		}
	}
	for _, simple := range g.ranges {
		x := math.NaN()
		switch out.Kind {
		case column.Float32:
			x = float64(out.F32[simple.member])
		case column.Float64:
			x = out.F64[simple.member]
		case column.Int32, column.Int64:
			x = float64(out.I64[simple.member])
		}
		if !(simple.low <= x && x <= simple.high) {
			g.readMember(chunk, simple.member) // It may be read twice, but a row is noted only once.
		}
	}
}

func (g *Group) readMember(chunk *batch.Chunk, i int) {
	g.members[i].Read(chunk, g.columns[i])
	from := &g.members[i].Out
	out := &g.Out
	switch out.Kind {
	case column.Float32:
		out.F32[i] = from.F32[0]
	case column.Float64:
		out.F64[i] = from.F64[0]
	case column.String:
		out.Spans[i] = from.Spans[0]
	default:
		out.I64[i] = from.I64[0]
	}
	if len(from.Missing) > 0 && from.Missing[0] {
		out.MarkMissing(i, out.Rows)
	}
}
