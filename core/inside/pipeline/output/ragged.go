package output

import (
	"unsafe"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/matrix"
)

// commitRows writes any output whose rows differ in size.
func (w *Writer) commitRows(rows int, skip []bool) (added int) {
	c := w.from[0]
	to := w.target()
	if w.Matrix && w.Layout >= COO {
		c = &w.compressed
	}
	for _, buffer := range to {
		added -= len(buffer)
	}
	// A missing id or string has no place in a list. A float has, as NaN, so that it keeps its partner's.
	drops := w.Layout != Dense && (len(c.Missing) > 0 || w.Layout >= COO && !w.Matrix && c.Kind.IsFloat())
	whole := len(skip) == 0 && !drops
	if whole {
		w.putValues(c, 0, c.Len())
	}
	var splits []int32
	if w.Has(Splits) {
		splits = column.Cast[int32](grow(&to[Splits], 4*rows))
	}
	var indices []int64
	if w.Has(Indices) {
		indices = column.Cast[int64](grow(&to[Indices], 16*c.Len()))
	}
	row := 0
	if whole && len(indices) == 0 && len(c.Splits) > 0 && len(splits) > 0 {
		before := int32(w.values)
		widest := int32(w.widest)
		for i, end := range c.Splits[1:][:len(splits)] {
			splits[i], widest = before+end, max(widest, end-c.Splits[i])
		}
		row, splits, w.rows, w.values, w.widest = rows, nil, w.rows+rows, w.values+c.Len(), int(widest)
	} else if whole && w.Layout == Dense {
		row = rows
	}
	for ; row < rows; row++ {
		if len(skip) > 0 && skip[row] {
			continue
		}
		start, end := c.Row(row)
		first := w.values
		if !drops && w.Layout < COO {
			w.values += end - start
			if !whole {
				w.putValues(c, start, end)
			}
			start = end
		}
		for i := start; i < end; i++ {
			if drops && c.IsMissing(i) {
				continue
			}
			if !whole {
				w.putValues(c, i, i+1)
			}
			if w.Layout == COO {
				indices[0], indices = int64(w.rows), indices[1:]
			}
			if w.Layout >= COO {
				indices[0], indices = slotOf(c, i, i-start, w.values-first), indices[1:]
			}
			w.values++
		}
		w.rows = w.rows + 1
		w.widest = max(w.widest, w.values-first)
		if len(splits) > 0 {
			splits[0], splits = int32(w.values), splits[1:]
		}
	}
	to[Splits], to[Indices] = to[Splits][:len(to[Splits])-4*len(splits)], to[Indices][:len(to[Indices])-8*len(indices)]
	if w.Has(Missing) {
		w.putMarks(rows, skip)
	}
	for _, buffer := range to {
		added += len(buffer)
	}
	return added
}

// slotOf returns the slot of value i, given how many of its row come before it, and how many of those were kept.
func slotOf(c *column.Column, i, before, kept int) int64 {
	switch c.Layout {
	case column.Sparse:
		return c.I64[i]
	case column.List:
		return int64(kept)
	}
	return int64(before)
}

func (w *Writer) putStrings(spans []column.Span, text []byte) {
	to := w.target()
	size := 0
	offsets := column.Cast[int32](grow(&to[Offsets], 4*len(spans)))
	for i, span := range spans {
		size += int(span.End - span.Start)
		offsets[i] = int32(w.bytes + size)
	}
	// Most strings are copied as a few whole words, with no call.
	type words [4]uint64
	const short = int(unsafe.Sizeof(words{}))
	dst := grow(&to[Values], size+short)
	at := 0
	for _, span := range spans {
		if start := int(span.Start); int(span.End)-start <= short && start+short <= len(text) {
			from := (*words)(unsafe.Pointer(&text[start]))
			to := (*words)(unsafe.Pointer(&dst[at]))
			to[0], to[1], to[2], to[3] = from[0], from[1], from[2], from[3]
		} else {
			copy(dst[at:], text[start:span.End])
		}
		at += int(span.End - span.Start)
	}
	to[Values] = to[Values][:len(to[Values])-short]
	w.bytes = w.bytes + size
}

func (w *Writer) putValues(c *column.Column, start, end int) {
	to := w.target()
	kind := w.Type.Kind
	if kind == column.String {
		w.putStrings(c.Spans[start:end], c.Text)
		return
	}
	run := column.Column{Type: column.VectorOf(c.Kind, end-start), Rows: 1}
	switch c.Kind {
	case column.Float32:
		run.F32 = c.F32[start:end]
	case column.Float64:
		run.F64 = c.F64[start:end]
	default:
		run.I64 = c.I64[start:end]
	}
	matrix.Dense(grow(&to[Values], run.Width*matrix.Size(kind)), kind, run.Width, []*column.Column{&run})
}

func (w *Writer) putMarks(rows int, skip []bool) {
	c := w.from[0]
	step := 1
	if len(skip) == 0 {
		step = rows
	}
	for row := 0; row < rows; row += step {
		if len(skip) > 0 && skip[row] {
			continue
		}
		marks := column.Cast[bool](grow(&w.Buffers[Missing], step*c.Width))
		clear(marks)
		if len(c.Missing) > 0 {
			copy(marks, c.Missing[row*c.Width:])
		}
	}
}

// PaddedBytes returns the size of what [Writer.End] will add.
func (w *Writer) PaddedBytes() int {
	if w.Layout != Padded {
		return 0
	}
	return w.rows * w.widest * matrix.Size(w.Type.Kind)
}

// End finishes a batch.
func (w *Writer) End() {
	if w.fixed || !w.Has(Width) {
		return
	}
	put(&w.Buffers[Width], int32(w.widest))
	if w.Layout != Padded {
		return
	}
	w.Buffers[Splits] = append(w.Buffers[Splits], w.held[Splits]...)
	splits := column.Cast[int32](w.held[Splits])
	if w.Type.Kind == column.String {
		w.padStrings(splits)
		return
	}
	size := matrix.Size(w.Type.Kind)
	filler := byte(0)
	if w.Type.ID {
		filler = 0xff // -1 at any size
	}
	for row := range w.rows {
		dst := grow(&w.Buffers[Values], w.widest*size)
		for i := copy(dst, w.held[Values][int(splits[row])*size:int(splits[row+1])*size]); i < len(dst); i++ {
			dst[i] = filler
		}
	}
}

func (w *Writer) padStrings(splits []int32) {
	offsets := column.Cast[int32](w.held[Offsets])
	w.Buffers[Values] = append(w.Buffers[Values], w.held[Values]...)
	put(&w.Buffers[Offsets], int32(0))
	for row := range w.rows {
		for i := range int32(w.widest) {
			put(&w.Buffers[Offsets], offsets[min(splits[row]+i+1, splits[row+1])])
		}
	}
}
