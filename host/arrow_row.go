package host

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/wire"
)

// copyRow copies a record of one row into cells, which is quicker than describing each column's
// buffers. It returns false if a column is not of a common type.
func copyRow(chunk *batch.Chunk, columns []arrow.Array, reads []int) bool {
	cells := &chunk.Cells
	tags := raw.Resize(&cells.Tags, len(reads))
	bits := raw.Resize(&cells.Bits, len(reads))
	text := cells.Text[:0]
	for j, at := range reads {
		var null bool
		switch a := columns[at].(type) {
		case *array.String:
			start := len(text)
			text = append(text, a.Value(0)...)
			tags[j] = batch.String
			bits[j] = batch.Span(start, len(text))
			null = a.IsNull(0)
		case *array.Float32:
			tags[j] = batch.Single
			bits[j] = math.Float64bits(float64(a.Value(0)))
			null = a.IsNull(0)
		case *array.Float64:
			tags[j] = batch.Float
			bits[j] = math.Float64bits(a.Value(0))
			null = a.IsNull(0)
		case *array.Int32:
			tags[j] = batch.Int
			bits[j] = uint64(a.Value(0))
			null = a.IsNull(0)
		case *array.Int64:
			tags[j] = batch.Int
			bits[j] = uint64(a.Value(0))
			null = a.IsNull(0)
		default:
			return false
		}
		if null {
			tags[j] = batch.Null
		}
	}
	var slack [wire.TextSlack]byte
	cells.Text = append(text, slack[:]...)
	chunk.Rows = 1
	chunk.Stride = 1
	return true
}
