package profile

import (
	"slices"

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

// keep returns a copy of a chunk of text, which lasts after Consume has returned.
func (p *Profile) keep(chunk *batch.Chunk) *batch.Chunk {
	from := &chunk.Cells
	cells := batch.Cells{
		Tags: slices.Clone(from.Tags), Bits: slices.Clone(from.Bits), Text: from.Text,
		ItemTags: slices.Clone(from.ItemTags), ItemBits: slices.Clone(from.ItemBits),
	}
	isLasting := raw.Address(from.Text)-raw.Address(p.lastingText) < uintptr(len(p.lastingText))
	if !isLasting {
		cells.Text = slices.Clone(from.Text)
	}
	return &batch.Chunk{Rows: chunk.Rows, Stride: chunk.Stride, Cells: cells, Lines: slices.Clone(chunk.Lines), DecimalComma: chunk.DecimalComma}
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
