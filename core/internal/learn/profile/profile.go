// Package profile gathers the statistics of a whole dataset, whose columns and types need not be known. It gives each
// column several of package accumulators' counts and sums, and says what they show. Packages infer and drift start from that.
//
// For each cell it only counts the value. What a value is, a number, a date or a token for
// "missing", is decided once for all its repeats: when the counts forget it, or for a [Summary].
package profile

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

// ExactValues is how many distinct values of a column are counted exactly, in a dataset of up to 128 columns.
const ExactValues = 1 << 15

// KeptValues is how many values of a column a compact file of statistics holds.
const KeptValues = 1 << 10

// Profile is a [batch.Consumer] that gathers statistics. The zero value reads every column.
type Profile struct {
	Rows      int64
	Malformed int64 // Malformed counts the rows that could not be split into cells. They are not among Rows.
	Columns   []*Column

	// FirstMalformed is the first such row that was read in this process, if there was one.
	FirstMalformed batch.Malformed
	MalformedLine  int

	// Place says where in the dataset the next batch lies, as a number that rises. When
	// profiles are merged, it keeps columns in the order in which the dataset first has them.
	Place int64

	declared      bool // The columns are a pipeline's inputs, and no others are read.
	hasOnlyTypes  bool // The declared columns are a dataset's, and not a pipeline's.
	hasSavedState bool // A state has been merged into it.
	names         hashtable.Strings
	paths         int // This counts the columns that were found inside nested values.
	reading
}

// scratch is the memory that counting a chunk's column needs.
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

	declaration json.Value // This is the pipeline's input, if there is one.
	separator   string     // That input splits a cell at this.
	zone        string     // This is the time zone that the column's type states, if any.
	place       int64      // [Profile.Place] explains it.

	present     int64               // This counts the rows that have a value.
	traits      Traits              // These are the traits that only a cell shows.
	text, typed accumulators.Counts // A typed value is counted as its tag and its bits.
	items       accumulators.Numbers
	forgotten   *facts // These are the facts of the values that the counts have dropped.
	examples    examples

	candidates [2][]byte // While text and typed are recounted, these are the states that they start from.
	waiting    []piece   // These are the cells that a profile from [Profile.Deferring] has taken.
}

// Declare limits the profile to a pipeline's inputs, and has it read this one's column as the input says.
func (p *Profile) Declare(name string, input json.Value) {
	p.declared = true
	p.binder = nil
	var b json.Builder
	for _, key := range [...]string{"type", "missing", "separator", "decimal", "date_order", "unit"} {
		b.Add(key, input.Get(key))
	}
	p.column(name).declare(b.Object())
}

// DeclareType is like [Profile.Declare], for a column of a dataset whose type is known.
func (p *Profile) DeclareType(name string, kind column.Kind) {
	p.hasOnlyTypes = true
	p.Declare(name, json.Members("type", kind.String()))
}

func (c *Column) declare(input json.Value) {
	c.declaration = input
	c.separator = input.Get("separator").Text()
}

// Like returns an empty profile that reads data as p does.
func (p *Profile) Like() *Profile {
	like := &Profile{}
	for _, c := range p.Columns {
		if p.declared {
			like.Declare(c.Name, c.declaration)
			like.Find(c.Name).startRecount(c.candidates)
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

// limit returns how many distinct values of each column there is room for.
func (p *Profile) limit() int {
	const roomyColumns, fewestValues = 128, 256
	columns := max(len(p.Columns), roomyColumns)
	share := roomyColumns * ExactValues / columns
	if p.declared && !p.hasOnlyTypes || p.hasSavedState {
		return max(share, KeptValues) // That is as much as a saved state can hold, so that it opens whole.
	}
	// The wider a dataset is, the less room all its columns have together, since each also takes memory for itself.
	return max(share*roomyColumns/columns, fewestValues)
}

// shareRoom sets the limits of the columns.
func (p *Profile) shareRoom() {
	limit := p.limit()
	// New columns come last, and the others all have one limit.
	for i := len(p.Columns) - 1; i >= 0 && (p.Columns[i].text.Limit != limit || p.Columns[0].text.Limit != limit); i-- {
		p.Columns[i].text.Limit = limit
		p.Columns[i].typed.Limit = limit
	}
}

func (c *Column) forgottenFacts() *facts {
	if c.forgotten == nil {
		c.forgotten = c.newFacts()
	}
	return c.forgotten
}

// AddUnreadable counts the values of a column that no chunk can hold, for its type.
func (p *Profile) AddUnreadable(name string, values int64) {
	if c := p.ColumnFor(name); c != nil {
		c.present += values
		c.traits |= Nested
	}
}

// NoteZone records the time zone that the type of a batch's column states.
func (p *Profile) NoteZone(name, zone string) {
	if zone == "" {
		return
	}
	if c := p.ColumnFor(name); c != nil && c.zone == "" {
		c.zone = zone
	}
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
