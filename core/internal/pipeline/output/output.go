// Package output writes a pipeline's results into flat buffers. The buffers of one chunk continue
// those of the chunk before, so a host only has to join them, and never looks inside.
package output

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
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

// Format describes an output. It follows from the pipeline and the request, never from the data.
type Format struct {
	Name          string
	Type          column.Type // its Kind is that of the values written
	Layout        Layout
	AllowMissing  bool
	AllowInfinite bool
	// KeepsGaps marks a list whose missing values keep their places, so that it stays aligned with others.
	KeepsGaps bool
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
		needsMarks := kind == column.String || f.AllowMissing && kind.IsInteger() && !f.Type.ID
		return needsMarks && f.writesGaps()
	case Width:
		return f.Layout == Padded || f.Layout >= COO && f.Type.Layout == column.List
	}
	return true
}

// writesGaps reports whether a missing value takes a place among the values, whatever its kind.
func (f *Format) writesGaps() bool { return f.Layout == Dense || f.KeepsGaps && f.Layout < COO }

// RowBytes returns the size of a row's values if that is fixed, and else 0.
func (f *Format) RowBytes() int {
	if f.Layout != Dense || f.Type.Kind == column.String {
		return 0
	}
	return f.Type.Width * matrix.Size(f.Type.Kind)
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

	mayBeMissing bool // the chunk may have a missing number that is not allowed
	hasInfinity  bool // it has an infinity that is not allowed
	chunkStart   int  // in the values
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

// Prepare does the first half of a chunk, given its column or a matrix's parts. It reports whether any row may have
// a number that the output does not allow. [Writer.MissingPart] and [Writer.InfinitePart] then say which.
func (w *Writer) Prepare(rows int, from []*column.Column) bool {
	w.from = from
	var missing, infinite bool
	kind := w.Type.Kind
	switch {
	case w.fixed:
		w.chunkStart = len(w.Buffers[Values])
		missing, infinite = matrix.Dense(grow(&w.Buffers[Values], rows*w.rowBytes), kind, w.Type.Width, from)
	case w.compresses():
		w.compressed.Rows = rows
		matrix.Compress(&w.compressed, from, &w.order)
		missing = true
		infinite = hasInfinity(&w.compressed)
	default:
		isNumber := kind != column.String && !w.Type.ID
		missing = w.Layout < COO && isNumber && (kind.IsFloat() || len(from[0].Missing) > 0)
		infinite = hasInfinity(from[0])
	}
	w.mayBeMissing = missing && !w.AllowMissing
	w.hasInfinity = infinite && !w.AllowInfinite
	return w.mayBeMissing || w.hasInfinity
}

func (w *Writer) compresses() bool { return w.Matrix && w.Layout >= COO }

// source returns the one column that an output of uneven rows writes.
func (w *Writer) source() *column.Column {
	if w.compresses() {
		return &w.compressed
	}
	return w.from[0]
}

// Discard undoes Prepare.
func (w *Writer) Discard() {
	if w.fixed {
		w.Buffers[Values] = w.Buffers[Values][:w.chunkStart]
	}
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
//
//go:noinline
func grow(buffer *[]byte, n int) []byte {
	start := len(*buffer)
	if cap(*buffer) < start+n {
		*buffer = slices.Grow(*buffer, max(n, start, 16)) // it doubles, and is never so small as to be unaligned
	}
	*buffer = (*buffer)[:start+n]
	return (*buffer)[start:]
}

// put appends one int32 to a buffer.
func put(buffer *[]byte, value int32) {
	const size = 4
	raw.Cast[int32](grow(buffer, size))[0] = value
}
