package column

import "github.com/skewless/skewless/internal/raw"

// Span locates a string in a column's Text.
type Span struct{ Start, End uint32 }

// Column holds a chunk's values of one input or feature, row after row. Only the
// slices that its type calls for are used. They keep their capacity from chunk to
// chunk, so a warm call allocates nothing.
//
// A column may share memory with the caller's batch or with another column, so
// code writes only to the column that it produces, and a producer either always
// borrows a given slice or never does.
type Column struct {
	Type
	Rows int

	F32   []float32 // A missing float is NaN.
	F64   []float64
	I64   []int64 // It holds every kind of integer, or the slots of a Sparse column.
	Spans []Span  // Strings are places in Text.
	Text  []byte

	// Missing marks missing integers and strings, and is empty if there are none.
	// Under a mark an id is -1, another integer 0 and a string empty.
	Missing []bool

	// Splits bounds the rows of a List or Sparse column: row r has the values
	// from Splits[r] to Splits[r+1], and Splits[0] is 0. A Sparse column may leave
	// it empty, to give each row the same number of entries.
	//
	// A Sparse column's entries are its slots in I64 and their values in F32 or
	// F64, which are empty if all are 1. Slots come in any order; repeats add up,
	// and those outside [0, Width) count for nothing.
	Splits []int32
}

// Len returns the number of values, or a Sparse column's number of entries.
func (c *Column) Len() int {
	switch c.Layout {
	case List:
		return int(c.Splits[c.Rows])
	case Sparse:
		return len(c.I64)
	}
	return c.Rows * c.Width
}

// Row returns the range of the values of a row.
func (c *Column) Row(row int) (start, end int) {
	if len(c.Splits) > 0 {
		return int(c.Splits[row]), int(c.Splits[row+1])
	}
	width := c.Width
	if c.Layout == Sparse {
		width = len(c.I64) / c.Rows
	}
	return row * width, (row + 1) * width
}

// IsOneHot reports whether the column is Sparse, and has one entry in each row, with the value 1.
func (c *Column) IsOneHot() bool {
	return c.Layout == Sparse && len(c.Splits)+len(c.F32)+len(c.F64) == 0 && len(c.I64) == c.Rows
}

// RowOf returns the row that holds value i.
func (c *Column) RowOf(i int) int {
	if len(c.Splits) == 0 {
		return i / (c.Len() / c.Rows)
	}
	low := 0
	high := c.Rows - 1
	for low < high {
		middle := (low + high) / 2
		if int(c.Splits[middle+1]) > i {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// Bytes returns string i, in the column's memory.
func (c *Column) Bytes(i int) []byte { return c.Text[c.Spans[i].Start:c.Spans[i].End] }

// IsMissing reports whether value i is missing.
func (c *Column) IsMissing(i int) bool {
	switch c.Kind {
	case Float32:
		return i < len(c.F32) && c.F32[i] != c.F32[i]
	case Float64:
		return i < len(c.F64) && c.F64[i] != c.F64[i]
	}
	return len(c.Missing) > 0 && c.Missing[i]
}

// Float returns number i as a float64, which is NaN if it is missing. It is for
// code that is not hot: kernels read the slices.
func (c *Column) Float(i int) float64 {
	switch {
	case c.Layout == Sparse && len(c.F32)+len(c.F64) == 0:
		return 1
	case c.Kind == Float32:
		return float64(c.F32[i])
	case c.Kind == Float64:
		return c.F64[i]
	case c.IsMissing(i):
		return NaN64()
	case c.Kind == Uint64:
		return float64(uint64(c.I64[i]))
	}
	return float64(c.I64[i])
}

// MarkMissing marks value i of n as missing, in a column that owns its marks.
func (c *Column) MarkMissing(i, n int) {
	if len(c.Missing) == 0 {
		clear(raw.Resize(&c.Missing, n))
	}
	c.Missing[i] = true
}

// Reset empties a column that owns its memory, ready for [Column.Append].
func (c *Column) Reset() {
	c.F32 = c.F32[:0]
	c.F64 = c.F64[:0]
	c.I64 = c.I64[:0]
	c.Spans = c.Spans[:0]
	c.Text = c.Text[:0]
	c.Missing = c.Missing[:0]
	c.Splits = c.Splits[:0]
	c.Rows = 0
	if c.Layout >= List {
		c.Splits = append(c.Splits, 0)
	}
}

// AppendString adds a copy of text to a column that owns its Text.
func (c *Column) AppendString(text []byte) {
	start := len(c.Text)
	c.Text = append(c.Text, text...)
	c.Spans = append(c.Spans, Span{uint32(start), uint32(len(c.Text))})
}

// Append adds a copy of one row of a column of the same type.
func (c *Column) Append(from *Column, row int) {
	start, end := from.Row(row)
	before := max(len(c.I64), len(c.Spans), len(c.F32), len(c.F64))
	if len(from.F32) > 0 {
		c.F32 = append(c.F32, from.F32[start:end]...)
	}
	if len(from.F64) > 0 {
		c.F64 = append(c.F64, from.F64[start:end]...)
	}
	if len(from.I64) > 0 {
		c.I64 = append(c.I64, from.I64[start:end]...)
	}
	if from.Kind == String {
		for i := start; i < end; i++ {
			c.AppendString(from.Bytes(i))
		}
	}
	if len(from.Missing) > 0 {
		// The earlier values have no marks yet if none of them was missing.
		c.Missing = append(c.Missing, make([]bool, before-len(c.Missing))...)
		c.Missing = append(c.Missing, from.Missing[start:end]...)
	} else if len(c.Missing) > 0 {
		c.Missing = append(c.Missing, make([]bool, end-start)...)
	}
	if c.Layout >= List {
		c.Splits = append(c.Splits, int32(before+end-start))
	}
	c.Rows++
}
