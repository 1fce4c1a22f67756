package host

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
)

// copyRow copies a record of one row into cells, which is quicker than describing each column's
// buffers. It returns false if a column is not of a common type.
func copyRow(chunk *batch.Chunk, columns []arrow.Array, reads []int) bool {
	cells := &chunk.Cells
	tags := column.Resize(&cells.Tags, len(reads))
	bits := column.Resize(&cells.Bits, len(reads))
	text := cells.Text[:0]
	for j, at := range reads {
		var null bool
		switch a := columns[at].(type) {
		case *array.String:
			start := len(text)
			text = append(text, a.Value(0)...)
			tags[j], bits[j], null = batch.String, batch.Span(start, len(text)), a.IsNull(0)
		case *array.Float32:
			tags[j], bits[j], null = batch.Single, math.Float64bits(float64(a.Value(0))), a.IsNull(0)
		case *array.Float64:
			tags[j], bits[j], null = batch.Float, math.Float64bits(a.Value(0)), a.IsNull(0)
		case *array.Int32:
			tags[j], bits[j], null = batch.Int, uint64(a.Value(0)), a.IsNull(0)
		case *array.Int64:
			tags[j], bits[j], null = batch.Int, uint64(a.Value(0)), a.IsNull(0)
		default:
			return false
		}
		if null {
			tags[j] = batch.Null
		}
	}
	var slack [24]byte // lets kernels read the last strings as whole words
	chunk.Rows, chunk.Stride, cells.Text = 1, 1, append(text, slack[:]...)
	return true
}
