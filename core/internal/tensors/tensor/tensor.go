// Package tensor checks a batch given as lists of dense and sparse (COO)
// tensors, the form that TensorFlow's boosted trees take.
package tensor

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// ListNames spells the lists, in the order of their fields.
var ListNames = [...]string{
	"dense_float", "sparse_float_indices", "sparse_float_values", "sparse_float_shapes",
	"sparse_int_indices", "sparse_int_values", "sparse_int_shapes",
}

// The places of the lists. A sparse kind's values and shapes follow its indices.
const (
	denseFloat  = 0
	sparseFloat = 1
	sparseInt   = 4
	valuesList  = 1
	shapesList  = 2
)

// Outline is all that a check reads of each list. It leaves out the features' values,
// so those need not be copied into the module.
type Outline [len(ListNames)][]Part

// Part is the outline of one tensor.
type Part struct {
	Shape   []int64
	Count   int64   // This is the number of its values.
	Numbers []int64 // These are its values, if they are indices or a sparse shape.
}

// OutlineOf returns the outline of the lists, which shares their memory.
func OutlineOf(l *batch.TensorLists) *Outline {
	return &Outline{
		withoutValues(l.DenseFloat),
		withValues(l.SparseFloatIndices),
		withoutValues(l.SparseFloatValues),
		withValues(l.SparseFloatShapes),
		withValues(l.SparseIntIndices),
		withoutValues(l.SparseIntValues),
		withValues(l.SparseIntShapes),
	}
}

func withoutValues[T float32 | int64](list []batch.Tensor[T]) []Part {
	parts := make([]Part, len(list))
	for i, t := range list {
		parts[i] = Part{Shape: t.Shape, Count: int64(len(t.Values))}
	}
	return parts
}

func withValues(list []batch.Tensor[int64]) []Part {
	parts := withoutValues(list)
	for i, t := range list {
		parts[i].Numbers = t.Values
	}
	return parts
}

// AppendWords writes the outline as it crosses into the module. Each list is its length, then
// for each tensor the rank, the count of values and of numbers, the shape and the numbers.
func (o *Outline) AppendWords(words []int64) []int64 {
	for _, list := range o {
		words = append(words, int64(len(list)))
		for _, p := range list {
			words = append(words, int64(len(p.Shape)), p.Count, int64(len(p.Numbers)))
			words = append(words, p.Shape...)
			words = append(words, p.Numbers...)
		}
	}
	return words
}

// ReadWords points an empty outline at what [Outline.AppendWords] wrote. It panics if that is cut short.
func (o *Outline) ReadWords(words []int64) {
	for list := range o {
		tensors := words[0]
		words = words[1:len(words):len(words)] // Without spare capacity, no slice can reach past the end.
		for range tensors {
			rank := words[0]
			count := words[1]
			numbers := words[2]
			rest := words[3:]
			o[list] = append(o[list], Part{rest[:rank], count, rest[rank:][:numbers]})
			words = rest[rank:][numbers:]
		}
	}
}

// InferBatchSize reads the number of rows from the first dense feature, else the first
// sparse float shape, else the first sparse int shape. It checks nothing else.
func (o *Outline) InferBatchSize() (size int64, ok bool) {
	var from []int64
	switch {
	case len(o[denseFloat]) > 0:
		from = o[denseFloat][0].Shape
	case len(o[sparseFloat+shapesList]) > 0:
		from = o[sparseFloat+shapesList][0].Numbers
	case len(o[sparseInt+shapesList]) > 0:
		from = o[sparseInt+shapesList][0].Numbers
	}
	if len(from) == 0 {
		return 0, false
	}
	return from[0], true
}

// shapeText renders a shape or an index for a message.
func shapeText(shape []int64) string {
	const mostShown = 8
	text := ""
	for i, n := range shape {
		if i == mostShown {
			return "[" + text + ", …]"
		}
		if i > 0 {
			text += ", "
		}
		text += fault.Sprintf("%d", n)
	}
	return "[" + text + "]"
}
