package wire

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

// WriteChunk copies a chunk into the inbox, and returns the bytes
// that it takes. If those are more than the inbox has, it must be written again into a larger one.
func WriteChunk(inbox []byte, chunk *batch.Chunk) int {
	w := writer{inbox, Align(ChunkBytes + SourceBytes*len(chunk.Sources))}
	if w.at > len(inbox) {
		return w.at
	}
	cells := &chunk.Cells
	raw.Cast[Chunk](inbox)[0] = Chunk{
		Rows: uint32(chunk.Rows), Stride: uint32(chunk.Stride), Sources: uint32(len(chunk.Sources)),
		Tags: w.put(raw.Cast[byte](cells.Tags)), Bits: w.put(raw.Cast[byte](cells.Bits)), Text: w.putText(cells.Text),
		ItemTags: w.put(raw.Cast[byte](cells.ItemTags)), ItemBits: w.put(raw.Cast[byte](cells.ItemBits)),
	}
	placed := raw.Cast[Source](inbox[ChunkBytes:])
	for j := range chunk.Sources {
		s := &chunk.Sources[j]
		placed[j] = Source{
			Format: uint32(s.Format), Offset: uint32(s.Offset), Width: uint32(s.Width),
			ValidOffset: uint32(s.Valid.Offset), RowValidOffset: uint32(s.RowValid.Offset),
			Data: w.put(s.Data), Text: w.putText(s.Text), Valid: w.put(s.Valid.Bytes), RowValid: w.put(s.RowValid.Bytes),
			Index: w.put(raw.Cast[byte](s.Index)), Splits: w.put(raw.Cast[byte](s.Splits)),
		}
		if s.Local {
			placed[j].Local = 1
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
		w.at += Align(len(bytes))
	}
	return r
}

func (w *writer) putText(text []byte) Range {
	r := w.put(text)
	if len(text) > 0 {
		r.Length += TextSlack
		w.at += TextSlack
	}
	return r
}
