package wire

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
)

// slack follows text, so that the strings at its end can be read as whole words too.
const slack = 24

// WriteChunk copies a chunk into the inbox, and returns the bytes
// that it takes. If those are more than the inbox has, it must be written again into a larger one.
func WriteChunk(inbox []byte, chunk *batch.Chunk) int {
	w := writer{inbox, (ChunkBytes + SourceBytes*len(chunk.Sources) + 7) &^ 7}
	if w.at > len(inbox) {
		return w.at
	}
	cells := &chunk.Cells
	column.Cast[Chunk](inbox)[0] = Chunk{
		Rows: uint32(chunk.Rows), Stride: uint32(chunk.Stride), Sources: uint32(len(chunk.Sources)),
		Tags: w.put(column.Cast[byte](cells.Tags)), Bits: w.put(column.Cast[byte](cells.Bits)), Text: w.putText(cells.Text),
		ItemTags: w.put(column.Cast[byte](cells.ItemTags)), ItemBits: w.put(column.Cast[byte](cells.ItemBits)),
	}
	placed := column.Cast[Source](inbox[ChunkBytes:])
	for j := range chunk.Sources {
		s := &chunk.Sources[j]
		placed[j] = Source{
			Format: uint32(s.Format), Offset: uint32(s.Offset), Width: uint32(s.Width),
			ValidOffset: uint32(s.Valid.Offset), RowValidOffset: uint32(s.RowValid.Offset),
			Data: w.put(s.Data), Text: w.putText(s.Text), Valid: w.put(s.Valid.Bytes), RowValid: w.put(s.RowValid.Bytes),
			Index: w.put(column.Cast[byte](s.Index)), Splits: w.put(column.Cast[byte](s.Splits)),
		}
	}
	return w.at
}

type writer struct {
	inbox []byte
	at    int
}

func (w *writer) put(bytes []byte) (r Range) {
	if len(bytes) > 0 {
		r = Range{uint32(w.at), uint32(len(bytes))}
		copy(w.inbox[min(w.at, len(w.inbox)):], bytes)
		w.at += (len(bytes) + 7) &^ 7
	}
	return r
}

func (w *writer) putText(text []byte) Range {
	r := w.put(text)
	if len(text) > 0 {
		r.Length = r.Length + slack
		w.at = w.at + slack
	}
	return r
}
