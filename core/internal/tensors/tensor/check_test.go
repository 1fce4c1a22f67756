package tensor

import (
	"math"
	"slices"
	"testing"

	"github.com/skewless/skewless/core/batch"

	"pgregory.net/rapid"
)

func sparseInts(rows, width int64, indices ...int64) *batch.TensorLists {
	n := int64(len(indices) / 2)
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(100 + i)
	}
	return &batch.TensorLists{
		SparseIntIndices: []batch.Tensor[int64]{{Shape: []int64{n, 2}, Values: indices}},
		SparseIntValues:  []batch.Tensor[int64]{{Shape: []int64{n}, Values: values}},
		SparseIntShapes:  []batch.Tensor[int64]{{Shape: []int64{2}, Values: []int64{rows, width}}},
	}
}

func dense(count int, shape ...int64) *batch.TensorLists {
	return &batch.TensorLists{DenseFloat: []batch.Tensor[float32]{{Shape: shape, Values: make([]float32, count)}}}
}

func TestViolationsGiveThePlaceTheNumbersAndTheRule(t *testing.T) {
	for _, c := range []struct {
		lists *batch.TensorLists
		size  int64
		want  string
	}{
		{&batch.TensorLists{}, batch.InferBatchSize, "the batch has 0 features, expected at least 1 dense or sparse feature (rule no_columns)"},
		{dense(3, 3, 1), 4, "dense_float[0]: the matrix has 3 rows, but the batch size is 4 (rule dense_rows)"},
		{dense(2, 3, 1), batch.InferBatchSize, "dense_float[0]: the shape [3, 1] calls for 3 values, but there are 2 (rule tensor_size)"},
		{dense(1, -1, -1), batch.InferBatchSize, "dense_float[0]: the shape [-1, -1] has a negative size (rule negative_size)"},
		{dense(0, 1<<32, 1<<32), batch.InferBatchSize, "dense_float[0]: the shape [4294967296, 4294967296] has more cells than 64 bits can count (rule shape_overflow)"},
		{sparseInts(4, 1<<62), batch.InferBatchSize, "sparse_int_shapes[0]: the shape [4, 4611686018427387904] has more cells than 64 bits can count (rule shape_overflow)"},
		{sparseInts(1<<31, 1), batch.InferBatchSize, "sparse_int_shapes[0]: the sparse shape has 2147483648 rows, over the limit of 134217728 for this many sparse features (rule shape_overflow)"},
		{sparseInts(2, 3, 0, 0, 1, 3), batch.InferBatchSize, "sparse_int_indices[0]: entry 1 is at [1, 3], outside the shape [2, 3] (rule index_bounds)"},
		{sparseInts(2, 3, 1, 0, 0, 2), batch.InferBatchSize, "sparse_int_indices[0]: entry 1 is at [0, 2], after one at [1, 0], expected row-major order (rule index_order)"},
		{sparseInts(2, 3, 0, 0, 1, 1, 1, 1), batch.InferBatchSize, "sparse_int_indices[0]: entries 1 and 2 are both at [1, 1] (rule index_duplicate)"},
		{&batch.TensorLists{SparseIntIndices: make([]batch.Tensor[int64], 1)}, batch.InferBatchSize, "sparse_int_indices: there are 1 indices, 0 values and 0 shapes tensors, expected as many of each (rule list_lengths)"},
	} {
		if _, broken := Check(OutlineOf(c.lists), c.size); broken == nil || broken.Error() != c.want {
			t.Errorf("got %v, want %s", broken, c.want)
		}
	}
}

func TestEntriesAreJudgedAsTheRulesAreWritten(t *testing.T) {
	number := rapid.OneOf(rapid.Int64Range(0, 2), rapid.Int64Range(0, 3), rapid.Int64Range(0, 2), rapid.SampledFrom([]int64{-1, 1 << 32, math.MaxInt64, math.MinInt64}))
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			cells := rapid.SliceOfN(rapid.SliceOfN(number, 2, 2), 0, 4).Draw(t, "cells")
			want := ""
			switch {
			case slices.ContainsFunc(cells, func(c []int64) bool { return min(c[0], c[1]) < 0 || c[0] >= 3 || c[1] >= 4 }):
				want = "index_bounds"
			case !slices.IsSortedFunc(cells, slices.Compare):
				want = "index_order"
			case len(slices.CompactFunc(slices.Clone(cells), slices.Equal)) < len(cells):
				want = "index_duplicate"
			}
			if _, broken := Check(OutlineOf(sparseInts(3, 4, slices.Concat(cells...)...)), batch.InferBatchSize); (broken == nil) != (want == "") || broken != nil && broken.Rule != want {
				t.Fatalf("%v: got %v, want %q", cells, broken, want)
			}
		}
	})
}

func TestAValidBatchIsCheckedWithoutAllocating(t *testing.T) {
	outline := OutlineOf(sparseInts(1000, 1<<40, 0, 1<<39, 999, 0))
	if n := testing.AllocsPerRun(10, func() { _, _ = Check(outline, batch.InferBatchSize) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestExamplesOfARange(t *testing.T) {
	var got [][]int64
	examples, _ := batch.TensorExamples(sparseInts(MaxSparseRows, 9, 0, 1, 5, 2, 5, 7, 7, 0, 8, 8), MaxSparseRows, 5, 8)
	for e := range examples {
		got = append(got, slices.Concat([]int64{int64(e.Row)}, e.SparseInt[0].Columns, e.SparseInt[0].Values))
	}
	if want := [][]int64{{5, 2, 7, 101, 102}, {6}, {7, 0, 103}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, bad := range [][2]int{{-1, 1}, {2, 1}, {0, 4}} {
		if _, err := batch.TensorExamples(dense(3, 3, 1), 3, bad[0], bad[1]); err == nil {
			t.Errorf("the range %v was taken", bad)
		}
	}
}
