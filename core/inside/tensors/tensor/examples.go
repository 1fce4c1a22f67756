package tensor

import (
	"iter"

	"github.com/skewless/skewless/core/fault"
)

// Entries is one row of a sparse feature: its values, and the column of each.
type Entries[T float32 | int64] struct {
	Columns []int64
	Values  []T
}

// Example is one row of a batch, with an item for each feature of each kind.
type Example struct {
	Row         int
	DenseFloat  []float32
	SparseFloat []Entries[float32]
	SparseInt   []Entries[int64]
}

// Examples iterates the rows from start up to end of lists that passed [Check] with that
// batch size. Each step overwrites the one Example, whose sparse values are the lists' own.
func Examples(l *Lists, batchSize, start, end int) (iter.Seq[*Example], error) {
	if start < 0 || start > end || end > batchSize {
		return nil, fault.New(fault.Usage, "the rows from %d up to %d are not a range within the batch's %d rows", start, end, batchSize)
	}
	return func(yield func(*Example) bool) {
		e := Example{
			DenseFloat:  make([]float32, len(l.DenseFloat)),
			SparseFloat: make([]Entries[float32], len(l.SparseFloatValues)),
			SparseInt:   make([]Entries[int64], len(l.SparseIntValues)),
		}
		nextFloat := firstEntries(l.SparseFloatIndices, start)
		nextInt := firstEntries(l.SparseIntIndices, start)
		for e.Row = start; e.Row < end; e.Row++ {
			for i := range l.DenseFloat {
				e.DenseFloat[i] = l.DenseFloat[i].Values[e.Row]
			}
			readRow(e.SparseFloat, nextFloat, l.SparseFloatIndices, l.SparseFloatValues, e.Row)
			readRow(e.SparseInt, nextInt, l.SparseIntIndices, l.SparseIntValues, e.Row)
			if !yield(&e) {
				return
			}
		}
	}, nil
}

// firstEntries finds, in each feature, the first entry that is not before a row.
func firstEntries(features []Tensor[int64], row int) []int {
	first := make([]int, len(features))
	for i, indices := range features {
		for high := len(indices.Values) / 2; first[i] < high; {
			if middle := (first[i] + high) / 2; indices.Values[2*middle] < int64(row) {
				first[i] = middle + 1
			} else {
				high = middle
			}
		}
	}
	return first
}

func readRow[T float32 | int64](out []Entries[T], next []int, indices []Tensor[int64], values []Tensor[T], row int) {
	for i := range out {
		columns := out[i].Columns[:0]
		at := next[i]
		pairs := indices[i].Values
		for ; 2*at < len(pairs) && pairs[2*at] == int64(row); at++ {
			columns = append(columns, pairs[2*at+1])
		}
		out[i] = Entries[T]{columns, values[i].Values[next[i]:at:at]}
		next[i] = at
	}
}
