package tensor

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// MaxSparseRows bounds the batch size times the number of sparse features. A sparse
// shape can claim any number of rows in a few bytes, and each takes time and memory to read.
const MaxSparseRows = 1 << 27

// Check returns the batch size, or the first rule that a batch breaks.
func Check(o *Outline, batchSize int64) (int, *batch.TensorError) {
	sparse := len(o[sparseFloat]) + len(o[sparseInt])
	if len(o[denseFloat])+sparse == 0 {
		return 0, &batch.TensorError{Rule: "no_columns", Index: -1, Message: "the batch has 0 features, expected at least 1 dense or sparse feature"}
	}
	if batchSize == batch.InferBatchSize {
		// Where there is no size to read, a rule of rank or length fails before it is used.
		batchSize, _ = o.InferBatchSize()
	}
	c := checker{Outline: o, rows: batchSize, mostRows: int64(MaxSparseRows / max(sparse, 1))}
	for i, t := range o[denseFloat] {
		c.index = i
		switch {
		case !c.hasRank(denseFloat, 2, "dense_rank"):
		case t.Shape[0] != batchSize:
			c.fail("dense_rows", denseFloat, "the matrix has %d rows, but the batch size is %d", t.Shape[0], batchSize)
		case t.Shape[1] != 1:
			c.fail("dense_width", denseFloat, "the matrix has %d columns, expected 1", t.Shape[1])
		}
	}
	c.sparseLists(sparseFloat)
	c.sparseLists(sparseInt)
	return int(batchSize), c.broken
}

// checker keeps the first violation. In its switches, a case with no body is a check that records its own failure.
type checker struct {
	*Outline
	rows, mostRows int64
	index          int // This is the place in its list of the tensor that is being checked.
	broken         *batch.TensorError
}

func (c *checker) fail(rule string, list int, format string, args ...any) {
	if c.broken == nil {
		c.broken = &batch.TensorError{Rule: rule, List: ListNames[list], Index: c.index, Message: fault.Sprintf(format, args...)}
	}
}

// hasRank reports whether a tensor's shape fits its count of values and has that rank.
func (c *checker) hasRank(list, rank int, rule string) bool {
	t := &c.Outline[list][c.index]
	if size := c.cells(list, t.Shape); size != t.Count {
		c.fail("tensor_size", list, "the shape %s calls for %d values, but there are %d", shapeText(t.Shape), size, t.Count)
	}
	if len(t.Shape) != rank {
		c.fail(rule, list, "the shape %s has rank %d, expected %d", shapeText(t.Shape), len(t.Shape), rank)
	}
	return c.broken == nil
}

// cells multiplies the sizes of a shape, or fails and returns -1.
func (c *checker) cells(list int, shape []int64) int64 {
	product := int64(1)
	for _, n := range shape {
		if n < 0 {
			c.fail("negative_size", list, "the shape %s has a negative size", shapeText(shape))
			return -1
		}
		if n > 0 && product > math.MaxInt64/n {
			c.fail("shape_overflow", list, "the shape %s has more cells than 64 bits can count", shapeText(shape))
			return -1
		}
		product *= n
	}
	return product
}

// sparseLists checks the three lists of one kind of sparse feature, given the place of the first.
func (c *checker) sparseLists(first int) {
	indices := len(c.Outline[first])
	values := len(c.Outline[first+valuesList])
	shapes := len(c.Outline[first+shapesList])
	c.index = -1
	if indices != values || indices != shapes {
		// The list to blame is the one whose length the other two do not share.
		odd := first + valuesList
		switch values {
		case indices:
			odd = first + shapesList
		case shapes:
			odd = first
		}
		c.fail("list_lengths", odd, "there are %d indices, %d values and %d shapes tensors, expected as many of each", indices, values, shapes)
	}
	for i := range indices {
		if c.broken != nil {
			return
		}
		c.index = i
		c.sparse(first, first+valuesList, first+shapesList)
	}
}

// sparse checks one sparse feature, given the places of its lists.
func (c *checker) sparse(indices, values, shapes int) {
	entries := &c.Outline[indices][c.index]
	count := c.Outline[values][c.index].Count
	size := c.Outline[shapes][c.index].Numbers
	switch {
	case !c.hasRank(indices, 2, "indices_rank") || !c.hasRank(values, 1, "values_rank") || !c.hasRank(shapes, 1, "shape_rank"):
	case len(size) != 2:
		c.fail("shape_length", shapes, "the sparse shape %s has length %d, expected 2: rows and columns", shapeText(size), len(size))
	case size[0] != c.rows:
		c.fail("sparse_rows", shapes, "the sparse shape has %d rows, but the batch size is %d", size[0], c.rows)
	case c.cells(shapes, size) < 0:
	case size[0] > c.mostRows:
		c.fail("shape_overflow", shapes, "the sparse shape has %d rows, over the limit of %d for this many sparse features", size[0], c.mostRows)
	case entries.Shape[0] != count:
		c.fail("value_count", values, "there are %d values for %d indices", count, entries.Shape[0])
	case entries.Shape[1] != 2:
		c.fail("indices_width", indices, "an index has %d numbers, expected 2: row and column", entries.Shape[1])
	case !wellOrdered(entries.Numbers, size[0], size[1]):
		c.blameEntry(indices, entries.Numbers, size)
	}
}

// wellOrdered reports whether entries are in bounds and strictly rising. Each test sets the
// sign bit on failure, since a branch on whether a row has ended cannot be predicted.
func wellOrdered(indices []int64, rows, width int64) bool {
	failed := int64(0)
	lastRow := int64(0)
	lastColumn := int64(-1)
	for i := 1; i < len(indices); i += 2 {
		row := indices[i-1]
		column := indices[i]
		outOfBounds := row | column | (width - 1 - column)
		// If the column has not risen, this is -1, and the row must rise to make up for it.
		notRising := (column - lastColumn - 1) >> 63
		failed |= outOfBounds | (row - lastRow + notRising)
		lastRow = row
		lastColumn = column
	}
	return failed >= 0 && (len(indices) == 0 || lastRow < rows)
}

// blameEntry finds the first entry that breaks the first of three rules to be broken.
func (c *checker) blameEntry(list int, indices, size []int64) {
	unordered := 0
	repeated := 0
	for i := 0; i < len(indices); i += 2 {
		row := indices[i]
		column := indices[i+1]
		switch {
		case row < 0 || row >= size[0] || column < 0 || column >= size[1]:
			c.fail("index_bounds", list, "entry %d is at [%d, %d], outside the shape %s", i/2, row, column, shapeText(size))
			return
		case i == 0 || unordered > 0:
			continue
		case row < indices[i-2] || row == indices[i-2] && column < indices[i-1]:
			unordered = i
		case row == indices[i-2] && column == indices[i-1] && repeated == 0:
			repeated = i
		}
	}
	if unordered > 0 {
		entry := shapeText(indices[unordered : unordered+2])
		previous := shapeText(indices[unordered-2 : unordered])
		c.fail("index_order", list, "entry %d is at %s, after one at %s, expected row-major order", unordered/2, entry, previous)
		return
	}
	c.fail("index_duplicate", list, "entries %d and %d are both at %s", repeated/2-1, repeated/2, shapeText(indices[repeated:repeated+2]))
}
