package batch

import (
	"iter"
	"sort"

	"github.com/skewless/skewless/core/fault"
)

// Tensor is values in row-major order.
type Tensor[T float32 | int64] struct {
	Shape  []int64
	Values []T
}

// TensorLists is a batch of tensors before it is checked. A dense feature is a matrix of one column. A sparse
// feature is the tensors at one index of three lists: the row and column of each entry,
// the entries' values, and the numbers of rows and columns.
type TensorLists struct {
	DenseFloat []Tensor[float32]

	SparseFloatIndices []Tensor[int64]
	SparseFloatValues  []Tensor[float32]
	SparseFloatShapes  []Tensor[int64]

	SparseIntIndices []Tensor[int64]
	SparseIntValues  []Tensor[int64]
	SparseIntShapes  []Tensor[int64]
}

// InferBatchSize is the batch size that has a check take it from the tensors.
const InferBatchSize = -1

// TensorError is the first rule that a batch breaks.
type TensorError struct {
	Rule    string // Rule is a name such as "index_order".
	List    string // List is a name such as "sparse_int_indices", or is empty if no one list is at fault.
	Index   int    // Index is the feature's place in the list, or -1.
	Message string // Message gives the numbers that disagree.
}

// Fault returns the violation as the error that every runtime shows.
func (v *TensorError) Fault() *fault.Error {
	err := fault.New(fault.Invalid, "%s (rule %s)", v.Message, v.Rule)
	if v.Rule == "shape_overflow" {
		err.Code = fault.Limit
	}
	err.Path = v.List
	if v.Index >= 0 {
		err.Path = fault.Sprintf("%s[%d]", v.List, v.Index)
	}
	return err
}

func (v *TensorError) Error() string { return v.Fault().Error() }

// Unwrap returns [TensorError.Fault], for errors.As.
func (v *TensorError) Unwrap() error { return v.Fault() }

// TensorEntries is one row of a sparse feature: its values, and the column of each.
type TensorEntries[T float32 | int64] struct {
	Columns []int64
	Values  []T
}

// TensorExample is one row of a batch, with an item for each feature of each kind.
type TensorExample struct {
	Row         int
	DenseFloat  []float32
	SparseFloat []TensorEntries[float32]
	SparseInt   []TensorEntries[int64]
}

// TensorExamples iterates the rows from start up to end of lists that passed a check with that
// batch size. Each step overwrites the one TensorExample, whose sparse values are the lists' own.
func TensorExamples(l *TensorLists, batchSize, start, end int) (iter.Seq[*TensorExample], error) {
	if start < 0 || start > end || end > batchSize {
		return nil, fault.New(fault.Usage, "the rows from %d up to %d are not a range within the batch's %d rows", start, end, batchSize)
	}
	return func(yield func(*TensorExample) bool) {
		e := TensorExample{
			DenseFloat:  make([]float32, len(l.DenseFloat)),
			SparseFloat: make([]TensorEntries[float32], len(l.SparseFloatValues)),
			SparseInt:   make([]TensorEntries[int64], len(l.SparseIntValues)),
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
		// An entry is two numbers, of which the first is its row.
		first[i] = sort.Search(len(indices.Values)/2, func(entry int) bool { return indices.Values[2*entry] >= int64(row) })
	}
	return first
}

// readRow gives each feature's entries in a row, and moves its next entry past them.
func readRow[T float32 | int64](out []TensorEntries[T], next []int, indices []Tensor[int64], values []Tensor[T], row int) {
	for i := range out {
		columns := out[i].Columns[:0]
		at := next[i]
		pairs := indices[i].Values
		for 2*at < len(pairs) && pairs[2*at] == int64(row) {
			columns = append(columns, pairs[2*at+1])
			at++
		}
		out[i] = TensorEntries[T]{columns, values[i].Values[next[i]:at:at]}
		next[i] = at
	}
}
