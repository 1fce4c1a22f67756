package collect

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/raw"
)

// Dictionary returns the values of a categorical feature or set that occur minCount times or
// more, the commonest first: the first size of them, or all if that is 0. Its counts are exact.
func (c *Collector) Dictionary(key Key, name string, minCount int64, size int) (accumulators.Frequent, error) {
	t, err := c.Read(key, name)
	if err != nil {
		return accumulators.Frequent{}, err
	}
	from := &t.Columns[0]
	if from.Semantic != Categorical && from.Semantic != CategoricalSet {
		return accumulators.Frequent{}, fault.New(fault.Usage, "%q is %s, and only a categorical feature or set has a dictionary", name, from.Semantic)
	}
	var counts accumulators.Counts
	t.count(from, &counts)
	if counts.Recount() {
		t.count(from, &counts)
	}
	top := counts.Top(minCount, size)
	top.Values.Kind = from.Type.Kind
	if !top.Complete {
		return top, fault.New(fault.Limit, "%q has too many distinct values to list, over the limit of %d", name, accumulators.ExactValues).
			WithHint("Ask for a minCount above %d.", top.Floor)
	}
	return top, nil
}

// count gives every value of a column to the counts, a chunk at a time.
func (t *Table) count(from *Column, counts *accumulators.Counts) {
	col := column.Column{Type: column.ScalarOf(from.Type.Kind), Text: t.bytes(from.Values)}
	valid := batch.Bitmap{Bytes: t.bytes(from.Valid)}
	offsets := raw.Cast[uint32](t.bytes(from.Offsets))
	for start := 0; start < from.Len; start += col.Rows {
		col.Rows = min(batch.ChunkRows, from.Len-start)
		if col.Kind != column.String {
			col.I64 = raw.Cast[int64](col.Text)[start:][:col.Rows]
		}
		col.Spans = col.Spans[:0]
		col.Missing = col.Missing[:0]
		for i := start; i < start+col.Rows; i++ {
			col.Missing = append(col.Missing, !valid.Get(i))
			if col.Kind == column.String {
				col.Spans = append(col.Spans, column.Span{Start: offsets[i], End: offsets[i+1]})
			}
		}
		counts.Add(&col)
	}
}
