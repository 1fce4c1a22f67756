// Package output writes a pipeline's results into flat buffers. The buffers of one chunk continue
// those of the chunk before, so a host only has to join them, and never looks inside.
package output

import (
	"slices"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/matrix"
	"github.com/skewless/skewless/internal/json"
)

// Layout is the form of an output.
type Layout uint8

// The layouts, in the order of spec.Layouts.
const (
	Dense  Layout = iota // rows of one width
	Ragged               // values, and the splits between rows
	Padded               // lists made as long as the longest of the batch
	COO                  // values, and the row and slot of each
	Sparse               // values, the slot of each, and the splits between rows
)

// Part is one of an output's buffers.
type Part uint8

// The parts of an output. Each has only those that its layout and kind call for.
const (
	Values  Part = iota // numbers of the output's kind, or the bytes of strings
	Offsets             // int32: where each string starts, then where the last ends
	Splits              // int32: where each row's values start, then where the last ends
	Indices             // int64: each value's slot, after its row in COO
	Missing             // a byte for each value, 1 if it is missing
	Width               // int32: the longest list
	Parts               // how many there are
)

var partNames = []string{"values", "offsets", "splits", "indices", "missing", "width"}

// Format describes an output. It follows from the pipeline and the request, never from the data.
type Format struct {
	Name         string
	Type         column.Type // its Kind is that of the values written
	Layout       Layout
	AllowMissing bool
	// Matrix marks a one-hot or joined vector, whose zeros a sparse layout leaves out.
	// Of any other column it leaves out the missing values.
	Matrix bool
}

// Has reports whether the output has that buffer.
func (f *Format) Has(part Part) bool {
	kind := f.Type.Kind
	switch part {
	case Offsets:
		return kind == column.String
	case Splits:
		return f.Layout != Dense && f.Layout != COO
	case Indices:
		return f.Layout >= COO
	case Missing:
		return f.Layout == Dense && (kind == column.String || f.AllowMissing && kind.IsInteger() && !f.Type.ID)
	case Width:
		return f.Layout == Padded || f.Layout >= COO && f.Type.Layout == column.List
	}
	return true
}

// RowBytes returns the size of a row's values if that is fixed, and else 0.
func (f *Format) RowBytes() int {
	if f.Layout != Dense || f.Type.Kind == column.String {
		return 0
	}
	return f.Type.Width * matrix.Size(f.Type.Kind)
}

// JSON describes the output to a host. Its buffers are numbered from first.
func (f *Format) JSON(first int, layouts []string) json.Value {
	var buffers json.Builder
	for part := range Parts {
		if f.Has(part) {
			buffers.Add(partNames[part], first)
			first++
		}
	}
	return json.Members("name", f.Name, "type", f.Type.Kind.String(), "layout", layouts[f.Layout], "width", f.Type.Width,
		"scalar", f.Type.Layout == column.Scalar, "rowBytes", f.RowBytes(), "buffers", buffers.Object())
}

// Writer writes one output.
type Writer struct {
	Format
	// Buffers are written by appending. Between chunks their owner may empty them.
	Buffers [Parts][]byte

	from                []*column.Column // of the chunk
	fixed               bool             // every row has rowBytes, which may be 0
	rowBytes            int
	rows, values, bytes int // written so far in the batch
	widest              int

	mayBeMissing bool
	chunkStart   int // in the values
	compressed   column.Column
	order        []uint64
	held         [Parts][]byte // a padded output's ragged form, until the batch ends
}

// NewWriter returns a writer of that format.
func NewWriter(f Format) *Writer {
	w := &Writer{Format: f, fixed: f.Layout == Dense && f.Type.Kind != column.String, rowBytes: f.RowBytes()}
	w.compressed.Type = column.Type{Kind: f.Type.Kind, Layout: column.Sparse, Width: f.Type.Width}
	return w
}

// Begin starts a batch.
func (w *Writer) Begin() {
	if w.fixed {
		return
	}
	w.rows = 0
	w.values = 0
	w.bytes = 0
	w.widest = 0
	for part := range w.held {
		w.held[part] = w.held[part][:0]
	}
	if w.Has(Offsets) {
		put(&w.target()[Offsets], int32(0))
	}
	if w.Has(Splits) {
		put(&w.target()[Splits], int32(0))
	}
}

func (w *Writer) target() *[Parts][]byte {
	if w.Layout == Padded {
		return &w.held
	}
	return &w.Buffers
}

// Prepare does the first half of a chunk, given its column or a matrix's parts. It reports whether any row may have a missing number
// that the output cannot hold. [Writer.HasMissing] then says which.
func (w *Writer) Prepare(rows int, from []*column.Column) bool {
	w.from = from
	switch {
	case w.fixed:
		w.chunkStart = len(w.Buffers[Values])
		w.mayBeMissing = matrix.Dense(grow(&w.Buffers[Values], rows*w.rowBytes), w.Type.Kind, w.Type.Width, w.from)
	case w.Matrix && w.Layout >= COO:
		w.compressed.Rows = rows
		matrix.Compress(&w.compressed, w.from, &w.order)
		w.mayBeMissing = true
	default:
		w.mayBeMissing = w.Layout < COO && w.Type.Kind != column.String && !w.Type.ID && (w.Type.Kind.IsFloat() || len(from[0].Missing) > 0)
	}
	return w.mayBeMissing && !w.AllowMissing
}

// Discard undoes Prepare.
func (w *Writer) Discard() {
	if w.fixed {
		w.Buffers[Values] = w.Buffers[Values][:w.chunkStart]
	}
}

// HasMissing returns the index of a part with a missing number in that row, or -1.
func (w *Writer) HasMissing(row int) int {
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
		if c.IsMissing(i) && (c.Layout != column.Sparse || uint64(c.I64[i]) < uint64(c.Width)) {
			return true
		}
	}
	return false
}

// Commit finishes a chunk, leaving out the rows marked in skip, and returns the bytes that it added.
func (w *Writer) Commit(rows int, skip []bool) int {
	if !w.fixed {
		return w.commitRows(rows, skip)
	}
	if len(skip) > 0 {
		chunk := w.Buffers[Values][w.chunkStart:]
		kept := 0
		for row, skipped := range skip {
			if !skipped {
				kept += copy(chunk[kept:kept+w.rowBytes], chunk[row*w.rowBytes:])
			}
		}
		w.Buffers[Values] = w.Buffers[Values][:w.chunkStart+kept]
	}
	if w.AllowMissing && w.Has(Missing) {
		w.putMarks(rows, skip)
	}
	return len(w.Buffers[Values]) - w.chunkStart
}

// grow extends a buffer by n bytes, which hold anything, and returns them.
func grow(buffer *[]byte, n int) []byte {
	start := len(*buffer)
	if cap(*buffer) < start+n {
		*buffer = slices.Grow(*buffer, max(n, start, 16)) // it doubles, and is never so small as to be unaligned
	}
	*buffer = (*buffer)[:start+n]
	return (*buffer)[start:]
}

func put[T int32 | int64](buffer *[]byte, value T) {
	column.Cast[T](grow(buffer, len(column.Cast[byte]([]T{0}))))[0] = value
}
