// Package wire is the layout of what crosses the module's boundary. The host writes a request into
// the module's inbox, calls an export, and reads a result at the address that it returns.
// All words are little-endian uint32. The JavaScript package has the same constants in wire.ts.
package wire

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
)

// The words of a result. An address and a length follow for each buffer.
const (
	ResultFlags   = iota
	ResultUsed    // bytes of text
	ResultRows    // of the batch so far
	ResultReplyAt // JSON: the reply, or the failure
	ResultReplyLength
	ResultBuffers // how many
	ResultWords
)

// The flags of a result.
const (
	Failed    = 1 << iota
	Done      // the batch has ended
	Replanned // the layout may have changed: its JSON follows the buffers, as one more
)

// Range is a part of the inbox, in bytes.
type Range struct{ At, Length uint32 }

// Chunk starts the inbox for the export feed. A [Source] follows for each column, unless all are in cells.
type Chunk struct {
	Rows, Stride, Sources, _             uint32
	Tags, Bits, Text, ItemTags, ItemBits Range
}

// Source places a [batch.Source].
type Source struct {
	Format, Offset, Width, ValidOffset, RowValidOffset uint32
	Data, Text, Valid, Index, Splits, RowValid         Range
}

// The sizes of the two, in bytes.
const (
	ChunkBytes  = 4 * 14
	SourceBytes = 4 * 17
)

// reader cuts ranges from the inbox, and remembers if one lay outside.
type reader struct {
	inbox   []byte
	outside bool
}

func (r *reader) get(at Range) []byte {
	start := uint64(at.At)
	end := uint64(at.At) + uint64(at.Length)
	if end > uint64(len(r.inbox)) {
		r.outside = true
		return nil
	}
	return r.inbox[start:end:end]
}

// ReadChunk points chunk at what a host wrote in the inbox. It fails if a range lies outside.
func ReadChunk(inbox []byte, chunk *batch.Chunk) error {
	if len(inbox) < ChunkBytes {
		return batch.Misplaced("message")
	}
	r := reader{inbox: inbox}
	head := &column.Cast[Chunk](inbox)[0]
	cells := &chunk.Cells
	chunk.Rows = int(head.Rows)
	chunk.Stride = int(head.Stride)
	cells.Tags, cells.Bits, cells.Text = column.Cast[batch.Tag](r.get(head.Tags)), column.Cast[uint64](r.get(head.Bits)), r.get(head.Text)
	cells.ItemTags, cells.ItemBits = column.Cast[batch.Tag](r.get(head.ItemTags)), column.Cast[uint64](r.get(head.ItemBits))
	if int(head.Sources)*SourceBytes > len(inbox)-ChunkBytes {
		return batch.Misplaced("message")
	}
	placed := column.Cast[Source](inbox[ChunkBytes:])[:head.Sources]
	for j := range column.Resize(&chunk.Sources, len(placed)) {
		from := &placed[j]
		to := &chunk.Sources[j]
		to.Format = batch.Format(from.Format)
		to.Offset = int(from.Offset)
		to.Width = int(from.Width)
		to.Valid.Offset, to.RowValid.Offset = int(from.ValidOffset), int(from.RowValidOffset)
		to.Data, to.Text, to.Valid.Bytes, to.RowValid.Bytes = r.get(from.Data), r.get(from.Text), r.get(from.Valid), r.get(from.RowValid)
		to.Index, to.Splits = column.Cast[int32](r.get(from.Index)), column.Cast[int32](r.get(from.Splits))
	}
	if r.outside {
		return batch.Misplaced("message")
	}
	return nil
}
