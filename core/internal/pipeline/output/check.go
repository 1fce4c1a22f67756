package output

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// This file finds the numbers of a prepared chunk that an output does not allow.

// MissingPart returns the index of a part that has a missing number in that row, or -1 if there is none or it is allowed.
func (w *Writer) MissingPart(row int) int {
	if !w.mayBeMissing {
		return -1
	}
	for k, c := range w.from {
		if !c.ID && RowHasMissing(c, row) {
			return k
		}
	}
	return -1
}

// RowHasMissing reports whether any value of a row is missing.
func RowHasMissing(c *column.Column, row int) bool {
	start, end := c.Row(row)
	for i := start; i < end; i++ {
		if c.IsMissing(i) && counts(c, i) {
			return true
		}
	}
	return false
}

// counts reports whether value i has a place in its row. An entry of a Sparse column has none if its slot is out of range.
func counts(c *column.Column, i int) bool {
	return c.Layout != column.Sparse || uint64(c.I64[i]) < uint64(c.Width)
}

// InfinitePart returns the index of a part that gives an infinity in that row, or -1 if none does or it is allowed.
// It looks at the values as they are written, since a number may be finite until it is rounded to float32.
func (w *Writer) InfinitePart(row int) int {
	if !w.hasInfinity {
		return -1
	}
	c := w.prepared()
	start, end := c.Row(row)
	for i := start; i < end; i++ {
		if !math.IsInf(c.Float(i), 0) {
			continue
		}
		if c.Layout == column.Sparse {
			return w.partAt(int(c.I64[i]))
		}
		return w.partAt(i - start)
	}
	return -1
}

func (w *Writer) partAt(slot int) int {
	last := len(w.from) - 1
	for k, c := range w.from[:last] {
		slot -= c.Width
		if slot < 0 {
			return k
		}
	}
	return last
}

// prepared returns the floats of the chunk in the kind that they are written in.
func (w *Writer) prepared() *column.Column {
	if !w.fixed {
		return w.source()
	}
	c := &column.Column{Type: column.VectorOf(w.Type.Kind, w.Type.Width)}
	values := w.Buffers[Values][w.chunkStart:]
	if c.Kind == column.Float32 {
		c.F32 = raw.Cast[float32](values)
	} else {
		c.F64 = raw.Cast[float64](values)
	}
	return c
}

func hasInfinity(c *column.Column) bool {
	switch c.Kind {
	case column.Float32:
		return vector.Outside(c.F32, -math.MaxFloat32, math.MaxFloat32)
	case column.Float64:
		return vector.Outside(c.F64, -math.MaxFloat64, math.MaxFloat64)
	}
	return false
}
