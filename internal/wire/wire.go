// Package wire is the layout of what crosses the module's boundary. The host writes a request into
// the module's inbox, calls an export, and reads a result at the address that it returns.
// All words are little-endian uint32. The comments here are a part of docs/abi.md.
package wire

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// The words of a result. An address and a length follow for each buffer.
const (
	ResultFlags        = iota // The flags below.
	ResultUsed                // The bytes of text that the feed used.
	ResultRows                // The rows of the batch so far.
	ResultReply               // The address of the reply, which is JSON in UTF-8.
	ResultReplyLength         // Its length in bytes, which is 0 if there is none.
	ResultBuffers             // How many buffers there are.
	ResultExpectedRows        // The rows of a text to make room for, or 0.
	ResultWords               // The number of words before the buffers.
)

// The flags of a result.
const (
	Failed    = 1 << iota // The reply is a [FailureReply], and the batch is over. The buffers mean nothing.
	Done                  // The batch has ended.
	Replanned             // The layout may have changed. Its JSON follows the buffers, as one more.
	Restart               // The text must be given again from its start.
)

// TextSlack is how many bytes follow text, so that the strings at its end can be read as whole words too.
const TextSlack = 24

// Range is a part of the inbox, in bytes.
type Range struct{ At, Length uint32 }

// Chunk places a [batch.Chunk]. It starts the inbox.
type Chunk struct {
	Rows     uint32 // The number of rows.
	Stride   uint32 // Column j starts at cell j times this.
	Sources  uint32 // How many sources follow these words: one for each column, or none if all are in cells.
	Reserved uint32 // It is 0.
	Tags     Range  // A range with the tag of each cell, a byte each.
	Bits     Range  // A range with the 64 bits of each cell.
	Text     Range  // A range with the UTF-8 text that spans point into.
	ItemTags Range  // A range with the tags of the items of lists and objects.
	ItemBits Range  // A range with their bits.
}

// Source places a [batch.Source].
type Source struct {
	Format         uint32 // One of the formats below.
	Offset         uint32 // The first bit of the data, if it is booleans.
	Width          uint32 // If it is not 0, each row is a list of that many values.
	ValidOffset    uint32 // The first bit of the values' bitmap.
	RowValidOffset uint32 // The first bit of the lists' bitmap.
	Data           Range  // A range with the values.
	Text           Range  // A range with the bytes of strings. The first offset stands for its start.
	Valid          Range  // A range with a bit for each value, which is 0 for a null. It is empty if none is null.
	Index          Range  // A range of int32. If it is not empty, the data is a dictionary, and a negative index is a null.
	Splits         Range  // A range of int32 offsets, one more than there are rows, if each row is a list of any length.
	RowValid       Range  // A range with a bit for each list, as for the values.
	Local          uint32 // It is 1 for dates, and for times whose type states no zone.
}

// The sizes of the two, in bytes.
const (
	ChunkBytes  = 4 * 14
	SourceBytes = 4 * 18
)

// Align rounds a size up to where the next range may start.
func Align(bytes int) int { return (bytes + 7) &^ 7 }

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
	head := &raw.Cast[Chunk](inbox)[0]
	if int(head.Sources)*SourceBytes > len(inbox)-ChunkBytes {
		return batch.Misplaced("message")
	}
	chunk.Rows = int(head.Rows)
	chunk.Stride = int(head.Stride)
	cells := &chunk.Cells
	cells.Tags = raw.Cast[batch.Tag](r.get(head.Tags))
	cells.Bits = raw.Cast[uint64](r.get(head.Bits))
	cells.Text = r.get(head.Text)
	cells.ItemTags = raw.Cast[batch.Tag](r.get(head.ItemTags))
	cells.ItemBits = raw.Cast[uint64](r.get(head.ItemBits))
	placed := raw.Cast[Source](inbox[ChunkBytes:])[:head.Sources]
	for j := range raw.Resize(&chunk.Sources, len(placed)) {
		from := &placed[j]
		to := &chunk.Sources[j]
		to.Format = batch.Format(from.Format)
		to.Local = from.Local != 0
		to.Offset = int(from.Offset)
		to.Width = int(from.Width)
		to.Data = r.get(from.Data)
		to.Text = r.get(from.Text)
		to.Valid.Bytes = r.get(from.Valid)
		to.Valid.Offset = int(from.ValidOffset)
		to.RowValid.Bytes = r.get(from.RowValid)
		to.RowValid.Offset = int(from.RowValidOffset)
		to.Index = raw.Cast[int32](r.get(from.Index))
		to.Splits = raw.Cast[int32](r.get(from.Splits))
	}
	if r.outside {
		return batch.Misplaced("message")
	}
	return nil
}
