package profile

import (
	"slices"
	"sync"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// Work is shared among goroutines by column, so each column sees its rows in order and is held only once.

// piece is some cells of one column.
type piece struct {
	cells batch.Cells
	lines []int // the line of each cell, if it is from a text file
}

// Deferring returns an empty profile like p that only sorts the cells of a text into columns. They are
// counted by the tasks that p.Merge returns for it, until when the text must stay as it is.
func (p *Profile) Deferring(text []byte) *Profile {
	deferring := p.Like()
	deferring.isDeferring = true
	deferring.lastingText = text
	return deferring
}

// spareChunks holds copies whose cells have been counted. Fresh memory for each block would take a sixth of the time.
var spareChunks = sync.Pool{New: func() any { return new(batch.Chunk) }}

// keep returns a copy of a chunk of text, which lasts after Consume has returned.
func (p *Profile) keep(chunk *batch.Chunk) *batch.Chunk {
	kept := spareChunks.Get().(*batch.Chunk)
	p.kept = append(p.kept, kept)
	kept.Rows = chunk.Rows
	kept.Stride = chunk.Stride
	kept.DecimalComma = chunk.DecimalComma
	kept.Lines = append(kept.Lines[:0], chunk.Lines...)

	from := &chunk.Cells
	to := &kept.Cells
	to.Tags = append(to.Tags[:0], from.Tags...)
	to.Bits = append(to.Bits[:0], from.Bits...)
	to.ItemTags = append(to.ItemTags[:0], from.ItemTags...)
	to.ItemBits = append(to.ItemBits[:0], from.ItemBits...)
	to.Text = from.Text
	isLasting := raw.Address(from.Text)-raw.Address(p.lastingText) < uintptr(len(p.lastingText))
	if !isLasting {
		to.Text = slices.Clone(from.Text)
	}
	return kept
}

// Release gives up the memory of a profile from [Profile.Deferring], once its cells have been counted.
func (p *Profile) Release() {
	for _, chunk := range p.kept {
		chunk.Cells.Text = nil
		spareChunks.Put(chunk)
	}
	p.kept = nil
}

// consumeWaiting counts the cells that another column has deferred.
func (c *Column) consumeWaiting(from *Column) {
	var s scratch
	c.traits |= from.traits
	for i := range from.waiting {
		c.consume(&from.waiting[i], &s)
	}
}

// Consumer returns what gathers a batch of this one column, once its profile has selected it. The caller
// counts the rows. Different columns may be gathered at the same time.
func (c *Column) Consumer() batch.Consumer { return &columnConsumer{column: c} }

type columnConsumer struct {
	column  *Column
	scratch scratch
}

func (*columnConsumer) Select(names []string, _ bool) ([]string, error) { return names, nil }
func (*columnConsumer) Wants(string) bool                               { return false }
func (*columnConsumer) ChunkRows() int                                  { return 2 * batch.ChunkRows }

func (c *columnConsumer) Consume(chunk *batch.Chunk) error {
	c.column.consume(&piece{cells: chunk.Column(0, &c.scratch.cells)}, &c.scratch)
	return nil
}
