package output

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

// commitRows writes any output whose rows differ in size, and returns the bytes that it added.
func (w *Writer) commitRows(rows int, skip []bool) int {
	before := w.size()
	c := w.source()
	// A missing id or string has no place in a list. A float has, as NaN, so that it keeps its partner's.
	dropsFloats := w.Layout >= COO && !w.Matrix && c.Kind.IsFloat()
	dropsMissing := !w.writesGaps() && (len(c.Missing) > 0 || dropsFloats)
	writesAll := len(skip) == 0 && !dropsMissing
	if writesAll {
		w.putValues(c, 0, c.Len())
	}
	switch {
	case writesAll && w.Layout == Dense:
	case writesAll && w.Layout < COO && len(c.Splits) > 0:
		w.putSplits(c)
	default:
		w.putRows(c, rows, skip, dropsMissing)
	}
	if w.Has(Missing) {
		w.putMarks(rows, skip)
	}
	return w.size() - before
}

func (w *Writer) size() (bytes int) {
	for _, buffer := range w.target() {
		bytes += len(buffer)
	}
	return bytes
}

// putSplits continues the splits with those of a list column that was written whole.
func (w *Writer) putSplits(c *column.Column) {
	splits := raw.Cast[int32](grow(&w.target()[Splits], 4*c.Rows))
	before := int32(w.values)
	widest := int32(w.widest)
	for i, end := range c.Splits[1:][:len(splits)] {
		splits[i] = before + end
		widest = max(widest, end-c.Splits[i])
	}
	w.rows += c.Rows
	w.values += c.Len()
	w.widest = int(widest)
}

// putRows goes row by row. It writes the values too if some are left out, as they have not been written whole.
func (w *Writer) putRows(c *column.Column, rows int, skip []bool, dropsMissing bool) {
	to := w.target()
	writesValues := len(skip) > 0 || dropsMissing
	var splits []int32 // the room that is left, as is indices
	if w.Has(Splits) {
		splits = raw.Cast[int32](grow(&to[Splits], 4*rows))
	}
	var indices []int64
	if w.Has(Indices) {
		indices = raw.Cast[int64](grow(&to[Indices], 16*c.Len()))
	}
	for row := range rows {
		if len(skip) > 0 && skip[row] {
			continue
		}
		start, end := c.Row(row)
		first := w.values
		if dropsMissing || w.Layout >= COO {
			indices = w.putEach(c, start, end, indices, writesValues, dropsMissing)
		} else {
			w.values += end - start
			if writesValues {
				w.putValues(c, start, end)
			}
		}
		w.rows++
		w.widest = max(w.widest, w.values-first)
		if w.KeepsGaps {
			w.widest = max(w.widest, end-start)
		}
		if len(splits) > 0 {
			splits[0] = int32(w.values)
			splits = splits[1:]
		}
	}
	to[Splits] = to[Splits][:len(to[Splits])-4*len(splits)]
	to[Indices] = to[Indices][:len(to[Indices])-8*len(indices)]
}

// putEach goes through one row value by value, and returns the room that is left for indices.
func (w *Writer) putEach(c *column.Column, start, end int, indices []int64, writesValues, dropsMissing bool) []int64 {
	first := w.values
	closesGaps := c.Layout == column.List && !w.KeepsGaps
	for i := start; i < end; i++ {
		if dropsMissing && c.IsMissing(i) {
			continue
		}
		if writesValues {
			w.putValues(c, i, i+1)
		}
		slot := int64(i - start)
		if c.Layout == column.Sparse {
			slot = c.I64[i]
		} else if closesGaps {
			slot = int64(w.values - first)
		}
		switch w.Layout {
		case COO:
			indices[0] = int64(w.rows)
			indices[1] = slot
			indices = indices[2:]
		case Sparse:
			indices[0] = slot
			indices = indices[1:]
		}
		w.values++
	}
	return indices
}

// blockBytes is the length up to which a string is copied as four whole words, which needs no call.
const blockBytes = 32

func (w *Writer) putStrings(spans []column.Span, text []byte) {
	to := w.target()
	size := 0
	offsets := raw.Cast[int32](grow(&to[Offsets], 4*len(spans)))
	for i, span := range spans {
		size += int(span.End - span.Start)
		offsets[i] = int32(w.bytes + size)
	}
	w.bytes += size
	if areSideBySide(spans, size) {
		copy(grow(&to[Values], size), text[spans[0].Start:])
		return
	}
	dst := grow(&to[Values], size+blockBytes)
	at := 0
	for _, span := range spans {
		start := int(span.Start)
		if int(span.End)-start <= blockBytes && start+blockBytes <= len(text) {
			into := raw.AtAs[[4]uint64](dst, at)
			from := raw.AtAs[[4]uint64](text, start)
			into[0] = from[0]
			into[1] = from[1]
			into[2] = from[2]
			into[3] = from[3]
		} else {
			copy(dst[at:], text[start:span.End])
		}
		at += int(span.End - span.Start)
	}
	to[Values] = to[Values][:len(to[Values])-blockBytes]
}

// areSideBySide reports whether some strings, of that many bytes in all, are one stretch of their text.
func areSideBySide(spans []column.Span, size int) bool {
	if len(spans) == 0 || int(spans[len(spans)-1].End)-int(spans[0].Start) != size {
		return false
	}
	gaps := uint32(0)
	for i, span := range spans[1:] {
		gaps |= span.Start ^ spans[i].End
	}
	return gaps == 0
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

// putMarks says which of the values of the rows that are kept are missing.
func (w *Writer) putMarks(rows int, skip []bool) {
	c := w.from[0]
	if len(skip) == 0 {
		w.putMarksOf(c, 0, c.Len())
		return
	}
	for row := range rows {
		if !skip[row] {
			start, end := c.Row(row)
			w.putMarksOf(c, start, end)
		}
	}
}

func (w *Writer) putMarksOf(c *column.Column, start, end int) {
	marks := raw.Cast[bool](grow(&w.target()[Missing], end-start))
	clear(marks)
	if len(c.Missing) > 0 {
		copy(marks, c.Missing[start:end])
	}
}
