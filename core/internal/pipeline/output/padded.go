package output

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

// PaddedBytes returns the size of what [Writer.End] will add.
func (w *Writer) PaddedBytes() int {
	if w.Layout != Padded {
		return 0
	}
	return w.rows * w.widest * matrix.Size(w.Type.Kind)
}

// End finishes a batch. Only now is the longest list known, so this is where lists are padded.
func (w *Writer) End() {
	if w.fixed || !w.Has(Width) {
		return
	}
	put(&w.Buffers[Width], int32(w.widest))
	if w.Layout != Padded {
		return
	}
	w.Buffers[Splits] = append(w.Buffers[Splits], w.held[Splits]...)
	switch {
	case w.Type.Kind == column.String:
		w.padStrings()
	case w.Type.ID:
		w.pad(Values, matrix.Size(w.Type.Kind), 0xff) // -1 at any size
	default:
		w.pad(Values, matrix.Size(w.Type.Kind), 0)
	}
	if w.Has(Missing) {
		w.pad(Missing, 1, 0)
	}
}

// pad writes a held part whose values have that size, and fills out each row with a byte.
func (w *Writer) pad(part Part, size int, filler byte) {
	splits := raw.Cast[int32](w.held[Splits])
	for row := range w.rows {
		dst := grow(&w.Buffers[part], w.widest*size)
		copied := copy(dst, w.held[part][int(splits[row])*size:int(splits[row+1])*size])
		for i := copied; i < len(dst); i++ {
			dst[i] = filler
		}
	}
}

// padStrings fills out each row with empty strings, which take an offset and no text.
func (w *Writer) padStrings() {
	splits := raw.Cast[int32](w.held[Splits])
	offsets := raw.Cast[int32](w.held[Offsets])
	w.Buffers[Values] = append(w.Buffers[Values], w.held[Values]...)
	put(&w.Buffers[Offsets], int32(0))
	for row := range w.rows {
		for i := range int32(w.widest) {
			put(&w.Buffers[Offsets], offsets[min(splits[row]+i+1, splits[row+1])])
		}
	}
}
