package profile

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/bind"
)

// reading is how a profile takes the chunks of the current batch.
type reading struct {
	selected     []*Column    // These are the columns of a chunk, once it is bound.
	binder       *bind.Binder // It finds a pipeline's inputs by the rule that the pipeline follows, and is nil until it is needed.
	needsBinding bool
	scratch      scratch

	isDeferring bool
	kept        []*batch.Chunk // These are copies of the chunks whose cells are waiting.
	lastingText []byte         // This text stays as it is until the deferred cells are counted.
}

// inputs returns the binder of a profile whose columns are declared.
func (p *Profile) inputs() *bind.Binder {
	if p.binder == nil {
		columns := make([]bind.Column, len(p.Columns))
		all := make([]int, len(p.Columns))
		for i, c := range p.Columns {
			columns[i].Name = c.Name
			all[i] = i
		}
		p.binder = bind.New(columns, func(string) bool { return false })
		p.binder.Need(all)
	}
	return p.binder
}

// ColumnFor returns the column that counts a batch's column of that name, or nil if it is not read.
func (p *Profile) ColumnFor(name string) *Column {
	if !p.declared {
		return p.column(name)
	}
	columns, nested := p.inputs().Holds(name)
	if len(columns) == 0 || nested {
		return nil
	}
	return p.Columns[columns[0]]
}

// Wants implements [batch.Consumer].
func (p *Profile) Wants(name string) bool {
	return !p.declared || p.Find(name) != nil || p.inputs().Wants(name)
}

// ChunkRows implements [batch.Consumer].
func (p *Profile) ChunkRows() int { return batch.ChunkRows }

// Select implements [batch.Consumer].
func (p *Profile) Select(names []string, keyed bool) ([]string, error) {
	defer p.shareRoom()
	p.needsBinding = p.declared
	if p.declared {
		p.selected = p.Columns
		// What another profile has selected from rows may be given again as the columns of their chunks.
		return p.inputs().Select(names, keyed || slices.Contains(names, batch.KeysColumn))
	}
	p.selected = nil
	var seen hashtable.Strings
	var chosen []string
	for _, name := range names {
		if name == batch.KeysColumn {
			continue
		}
		chosen = append(chosen, name)
		if _, added := seen.Add([]byte(name)); !added {
			return nil, fault.New(fault.Data, "two columns are named %q", name).WithHint("Rename one of them.")
		}
		p.selected = append(p.selected, p.column(name))
	}
	return chosen, nil
}

// Watch stands in for Select where a pipeline finds its own inputs, and gives the profile chunks of those columns.
func (p *Profile) Watch(columns []string) {
	p.needsBinding = false
	p.selected = nil
	for _, name := range columns {
		p.selected = append(p.selected, p.Find(name))
	}
	p.shareRoom()
}

// Consume implements [batch.Consumer].
func (p *Profile) Consume(chunk *batch.Chunk) error {
	p.Rows += int64(chunk.Rows - len(chunk.Malformed))
	p.Malformed += int64(len(chunk.Malformed))
	if len(chunk.Malformed) > 0 && len(chunk.Lines) > 0 && p.MalformedLine == 0 {
		p.FirstMalformed = chunk.Malformed[0]
		p.MalformedLine = chunk.Lines[p.FirstMalformed.Row]
	}
	if p.needsBinding {
		chunk, _ = p.inputs().Bind(chunk) // A key that is wrong leaves its input missing, which the statistics then show.
	}
	if p.isDeferring {
		chunk = p.keep(chunk)
	}
	for j, c := range p.selected {
		if c == nil {
			continue
		}
		if chunk.DecimalComma {
			c.traits |= decimalCommaFile
		}
		cells := chunk.Column(j, &p.scratch.cells)
		p.take(c, piece{cells: cells, lines: chunk.Lines})
		if !p.declared {
			p.follow(c, &cells)
		}
	}
	return nil
}

// take counts some cells of a column, now or later.
func (p *Profile) take(c *Column, cells piece) {
	if p.isDeferring {
		c.waiting = append(c.waiting, cells)
	} else {
		c.consume(&cells, &p.scratch)
	}
}
