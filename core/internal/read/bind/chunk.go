package bind

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// Bind returns a chunk of the needed columns, and what is wrong with the keys of its rows, in their order.
// Both last until the next call.
func (b *Binder) Bind(chunk *batch.Chunk) (*batch.Chunk, []Problem) {
	b.problems = b.problems[:0]
	b.copyColumns(chunk)
	b.findOthers(chunk)
	b.itemsLeft = (len(b.places) + len(b.memberLists)) * len(b.bound.Cells.ItemTags)
	for b.row = 0; b.row < chunk.Rows; b.row++ {
		b.bindRow()
		if b.keyed && len(b.slots) > 0 {
			at := (len(b.reads)-1)*chunk.Stride + b.row
			b.checkKeys(chunk.Cells.At(at))
		}
	}
	if b.hasLists {
		b.own.ItemTags = b.bound.Cells.ItemTags
		b.own.ItemBits = b.bound.Cells.ItemBits
	}
	return &b.bound, b.problems
}

// IsBound reports whether a chunk needs no binding: it has each column in its place, and no row has any other key that is read.
func (b *Binder) IsBound(chunk *batch.Chunk) bool {
	for j := len(b.slots); j < len(b.reads) && b.isDirect; j++ {
		for _, tag := range chunk.Cells.Tags[j*chunk.Stride:][:chunk.Rows] {
			if tag != batch.Absent {
				return false
			}
		}
	}
	return b.isDirect
}

func isTyped(chunk *batch.Chunk, j int) bool {
	return len(chunk.Sources) > 0 && chunk.Sources[j].Format != batch.InCells
}

// copyColumns starts the bound chunk with the columns that the batch has under a name of their own.
func (b *Binder) copyColumns(chunk *batch.Chunk) {
	rows := chunk.Rows
	b.bound = *chunk
	b.bound.Stride = rows
	cells := &b.bound.Cells
	cells.Tags = raw.Resize(&b.own.Tags, rows*len(b.slots))
	cells.Bits = raw.Resize(&b.own.Bits, rows*len(b.slots))
	clear(cells.Tags)
	if len(chunk.Sources) > 0 {
		b.bound.Sources = raw.Resize(&b.sources, len(b.slots))
		clear(b.sources)
	}
	for j := range b.slots {
		from := b.slots[j].source
		switch {
		case from < 0:
		case isTyped(chunk, from):
			b.sources[j] = chunk.Sources[from]
		default:
			copy(cells.Tags[j*rows:], chunk.Cells.Tags[from*chunk.Stride:][:rows])
			copy(cells.Bits[j*rows:], chunk.Cells.Bits[from*chunk.Stride:][:rows])
		}
	}
	if b.hasLists {
		// Gathered lists are added to the items, and the caller's are never changed.
		cells.ItemTags = append(b.own.ItemTags[:0], cells.ItemTags...)
		cells.ItemBits = append(b.own.ItemBits[:0], cells.ItemBits...)
	}
}

// findOthers gets the cells of the other names. A typed column is copied among the bound chunk's text and items.
func (b *Binder) findOthers(chunk *batch.Chunk) {
	cells := &b.bound.Cells
	b.otherCells = b.otherCells[:0]
	for _, o := range b.others {
		from := chunk.Column(o.source, &b.typed)
		if isTyped(chunk, o.source) {
			// With no room to spare, the first append to each makes a copy.
			cells.Text = cells.Text[:len(cells.Text):len(cells.Text)]
			cells.ItemTags = cells.ItemTags[:len(cells.ItemTags):len(cells.ItemTags)]
			cells.ItemBits = cells.ItemBits[:len(cells.ItemBits):len(cells.ItemBits)]
		}
		for row := range chunk.Rows {
			cell := from.At(row)
			if isTyped(chunk, o.source) {
				cell = cells.Import(&from, cell)
			}
			b.otherCells = append(b.otherCells, cell)
		}
	}
}
