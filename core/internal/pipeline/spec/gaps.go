package spec

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/json"
)

// ConstantsWithGaps reads a list of values as [Node.Constants] does, but takes null for a missing value.
func (n *Node) ConstantsWithGaps(kind column.Kind) *column.Column {
	c := &column.Column{Type: column.ScalarOf(kind)}
	gap := &column.Column{Type: c.Type, Rows: 1}
	switch kind {
	case column.Float32:
		gap.F32 = []float32{column.NaN32()}
	case column.Float64:
		gap.F64 = []float64{column.NaN64()}
	case column.String:
		gap.Spans = []column.Span{{}}
		gap.Missing = []bool{true}
	default:
		gap.I64 = []int64{0}
		gap.Missing = []bool{true}
	}
	for items := n.Walk(); items.Next(); {
		if items.Value.Kind() == json.Null {
			c.Append(gap, 0)
		} else if !n.appendConstant(c, items.Value) {
			n.item(c.Rows, items.Value).Expect(false, Expectation(kind))
		}
	}
	for len(c.Missing) > 0 && len(c.Missing) < c.Rows {
		c.Missing = append(c.Missing, false)
	}
	return c
}
