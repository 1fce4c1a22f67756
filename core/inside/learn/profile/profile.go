// Package profile gathers the statistics of a dataset whose types need not be known.
//
// For each cell it only counts the value. What a value is, a number, a date or a token for
// "missing", is decided once for all its repeats: when the counts forget it, or for a [Summary].
package profile

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

// ExactValues is how many distinct values of a column are counted exactly. In a dataset
// of more than 128 columns, they share the room of 128, down to [KeptValues] each.
const ExactValues = 1 << 15

// KeptValues is how many values of a column a compact file of statistics holds.
const KeptValues = 1 << 10

// Profile is a [batch.Consumer] that gathers statistics. The zero value reads every column.
type Profile struct {
	Rows      int64
	Malformed int64 // rows that could not be split into cells; they are not among Rows
	Columns   []*Column

	// Place says where in the dataset the next batch lies, as a number that rises. When
	// profiles are merged, it keeps columns in the order in which the dataset first has them.
	Place int64

	declared bool // the columns are a pipeline's inputs, and no others are read
	names    hashtable.Strings
	selected []*Column
	scratch  scratch
}

type scratch struct {
	cells batch.Cells
	spans []column.Span
	tags  []batch.Tag
	bits  []uint64
	keys  [][16]byte
	typed []column.Span
	sizes []float64
}

// Column is what has been gathered of one column.
type Column struct {
	Name string

	declaration json.Value // the pipeline's input, if there is one
	separator   string
	place       int64

	present     int64               // rows that have a value
	traits      Traits              // those that only a cell shows
	text, typed accumulators.Counts // a typed value is its tag and its bits
	items       accumulators.Numbers
	forgotten   *facts // of the values that the counts have dropped
}

// Declare limits the profile to a pipeline's inputs, and has it read this one's column as the input says.
func (p *Profile) Declare(name string, input json.Value) {
	p.declared = true
	var b json.Builder
	for _, key := range [...]string{"type", "missing", "separator", "decimal", "date_order", "unit"} {
		b.Add(key, input.Get(key))
	}
	p.column(name).declare(b.Object())
}

func (c *Column) declare(input json.Value) {
	c.declaration, c.separator = input, input.Get("separator").Text()
}

// Like returns an empty profile that reads data as p does.
func (p *Profile) Like() *Profile {
	like := &Profile{}
	for _, c := range p.Columns {
		if p.declared {
			like.Declare(c.Name, c.declaration)
		}
	}
	return like
}

// Declared returns the names of the columns, if they are a pipeline's inputs.
func (p *Profile) Declared() (names []string) {
	for i := 0; p.declared && i < len(p.Columns); i++ {
		names = append(names, p.Columns[i].Name)
	}
	return names
}

// Find returns the column of that name, or nil.
func (p *Profile) Find(name string) *Column {
	if i := p.names.Find([]byte(name)); i >= 0 {
		return p.Columns[i]
	}
	return nil
}

func (p *Profile) column(name string) *Column {
	i, added := p.names.Add([]byte(name))
	if added {
		c := &Column{Name: string(p.names.Bytes(i)), place: p.Place<<20 + int64(i)}
		c.text.Forget = func(value []byte, count int64) { c.forgottenFacts().addText(value, count) }
		c.typed.Forget = func(value []byte, count int64) { c.forgottenFacts().addTyped(value, count) }
		c.text.Divert = func(value []byte) bool { return c.forgottenFacts().addPlain(value, 1, true) }
		c.typed.Divert = func(value []byte) bool { return c.forgottenFacts().addMeasurement(value) }
		c.items.KeepQuantiles = true
		p.Columns = append(p.Columns, c)
	}
	return p.Columns[i]
}

// shareRoom sets the limits of the columns.
func (p *Profile) shareRoom() {
	limit := max(min(ExactValues, 128*ExactValues/max(len(p.Columns), 1)), KeptValues)
	// New columns come last, and the others all have one limit.
	for i := len(p.Columns) - 1; i >= 0 && (p.Columns[i].text.Limit != limit || p.Columns[0].text.Limit != limit); i-- {
		p.Columns[i].text.Limit, p.Columns[i].typed.Limit = limit, limit
	}
}

func (c *Column) forgottenFacts() *facts {
	if c.forgotten == nil {
		c.forgotten = c.newFacts()
	}
	return c.forgotten
}

// Select implements [batch.Consumer].
func (p *Profile) Select(names []string, _ bool) ([]string, error) {
	var chosen []string
	var seen hashtable.Strings
	for _, name := range names {
		if !p.Wants(name) {
			continue
		}
		if _, added := seen.Add([]byte(name)); !added {
			return nil, fault.New(fault.Data, "two columns are named %q", name).WithHint("Rename one of them.")
		}
		chosen = append(chosen, p.column(name).Name)
	}
	p.Watch(chosen)
	return chosen, nil
}

// Watch stands in for Select where another consumer chooses the columns of the chunks.
func (p *Profile) Watch(selected []string) {
	p.selected = p.selected[:0]
	for _, name := range selected {
		p.selected = append(p.selected, p.Find(name))
	}
	p.shareRoom()
}

// AddUnreadable counts the values of a column that no chunk can hold, for its type.
func (p *Profile) AddUnreadable(name string, values int64) {
	if p.Wants(name) {
		c := p.column(name)
		c.present = c.present + values
		c.traits = c.traits | Nested
	}
}

// Wants implements [batch.Consumer].
func (p *Profile) Wants(name string) bool { return !p.declared || p.Find(name) != nil }

// ChunkRows implements [batch.Consumer].
func (p *Profile) ChunkRows() int { return batch.ChunkRows }

// Consume implements [batch.Consumer].
func (p *Profile) Consume(chunk *batch.Chunk) error {
	p.Rows += int64(chunk.Rows - len(chunk.Malformed))
	p.Malformed += int64(len(chunk.Malformed))
	for j, c := range p.selected {
		if c == nil {
			continue
		}
		if chunk.DecimalComma {
			c.traits |= decimalCommaFile
		}
		cells := chunk.Column(j, &p.scratch.cells)
		c.consume(&cells, &p.scratch)
	}
	return nil
}

// Ordered returns the columns in the order in which the dataset has them.
func (p *Profile) Ordered() []*Column {
	order := make([]uint64, len(p.Columns))
	for i, c := range p.Columns {
		order[i] = uint64(min(c.place, 1<<42))<<20 | uint64(i)
	}
	slices.Sort(order)
	columns := make([]*Column, len(order))
	for i, key := range order {
		columns[i] = p.Columns[key&(1<<20-1)]
	}
	return columns
}
