package host

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/tensors/tensor"
	"github.com/skewless/skewless/internal/json"
)

type (
	// FloatTensor is float32 values in row-major order, and their shape.
	FloatTensor = tensor.Tensor[float32]
	// IntTensor is int64 values in row-major order, and their shape.
	IntTensor = tensor.Tensor[int64]
	// TensorLists is a batch as seven lists of tensors, before it is checked.
	TensorLists = tensor.Lists
	// TensorExample is one row of a batch of tensors.
	TensorExample = tensor.Example
	// TensorError is the first rule that a batch of tensors breaks. It wraps an [*Error].
	TensorError = tensor.Violation
)

// InferBatchSize is the batch size that has [CheckTensors] take it from the tensors.
const InferBatchSize = tensor.Infer

// Tensors is a checked batch. It shares memory with its lists, which must not change while it is used.
type Tensors struct {
	TensorLists
	BatchSize int
	// Names are those of the features, which [Tensors.Record] gives its columns. They may be changed.
	Names TensorNames
}

// TensorNames names the features of each kind. After a check they are dense_float_0, dense_float_1 and so on.
type TensorNames struct{ DenseFloat, SparseFloat, SparseInt []string }

// CheckTensors checks a batch against its size, or against [InferBatchSize]. A broken rule is a [*TensorError].
func CheckTensors(ctx context.Context, lists TensorLists, batchSize int, options ...Option) (*Tensors, error) {
	rt, owned, err := runtimeFor(ctx, settingsOf(options))
	if err != nil {
		return nil, err
	}
	if owned {
		defer func() { _ = rt.Close(ctx) }() // it holds nothing but memory
	}
	return rt.CheckTensors(ctx, lists, batchSize)
}

// CheckTensors is the function of that name, in this runtime.
func (rt *Runtime) CheckTensors(ctx context.Context, lists TensorLists, batchSize int) (*Tensors, error) {
	size, broken, err := rt.checkOutline(ctx, lists.Outline(), batchSize)
	if err != nil {
		return nil, err
	}
	if broken != nil {
		return nil, broken
	}
	numbered := func(prefix string, n int) []string {
		names := make([]string, n)
		for i := range names {
			names[i] = prefix + strconv.Itoa(i)
		}
		return names
	}
	return &Tensors{lists, size, TensorNames{
		numbered("dense_float_", len(lists.DenseFloat)),
		numbered("sparse_float_", len(lists.SparseFloatValues)),
		numbered("sparse_int_", len(lists.SparseIntValues)),
	}}, nil
}

var outlineWords = sync.Pool{New: func() any { return new([]int64) }}

func (rt *Runtime) checkOutline(ctx context.Context, outline *tensor.Outline, batchSize int) (int, *TensorError, error) {
	if rt.module == nil {
		size, broken := tensor.Check(outline, int64(batchSize))
		return size, broken, nil
	}
	words := outlineWords.Get().(*[]int64)
	defer outlineWords.Put(words)
	*words = outline.AppendWords((*words)[:0])
	reply, _, err := rt.call(ctx, "checkTensors", json.Members("batchSize", batchSize), column.Cast[byte](*words))
	if rule := reply.Get("rule").Text(); rule != "" {
		return 0, &TensorError{Rule: rule, List: reply.Get("list").Text(), Index: handleOf(reply, "index"), Message: reply.Get("detail").Text()}, nil
	}
	return handleOf(reply, "batchSize"), nil, err
}

// Examples iterates the rows from start up to end. Each step overwrites the one example.
func (t *Tensors) Examples(start, end int) (iter.Seq[*TensorExample], error) {
	return tensor.Examples(&t.TensorLists, t.BatchSize, start, end)
}

// Record returns the batch as a pipeline or a collector takes it, sharing its values. A dense
// feature is a float32 column. A sparse one is a list of each row's values, and a second
// list, NAME.columns, of their columns. The record is the caller's to release.
func (t *Tensors) Record() (arrow.Record, error) {
	names := t.Names
	if len(names.DenseFloat) != len(t.DenseFloat) || len(names.SparseFloat) != len(t.SparseFloatValues) || len(names.SparseInt) != len(t.SparseIntValues) {
		return nil, fault.New(CodeUsage, "there are %d, %d and %d names for %d dense, %d sparse float and %d sparse int features",
			len(names.DenseFloat), len(names.SparseFloat), len(names.SparseInt), len(t.DenseFloat), len(t.SparseFloatValues), len(t.SparseIntValues))
	}
	var fields []arrow.Field
	var columns []arrow.Array
	add := func(name string, data arrow.ArrayData) {
		fields, columns = append(fields, arrow.Field{Name: name, Type: data.DataType()}), append(columns, array.MakeFromData(data))
	}
	addSparse := func(name string, pairs []int64, values arrow.ArrayData) {
		splits := make([]int32, t.BatchSize+1)
		places := make([]int64, values.Len())
		for i := range places {
			splits[pairs[2*i]+1], places[i] = int32(i+1), pairs[2*i+1]
		}
		for row := range t.BatchSize {
			splits[row+1] = max(splits[row+1], splits[row])
		}
		add(name, listData(arrow.ListOf(values.DataType()), t.BatchSize, column.Cast[byte](splits), values))
		add(name+".columns", listData(arrow.ListOf(arrow.PrimitiveTypes.Int64), t.BatchSize, column.Cast[byte](splits), plainData(column.Int64, places)))
	}
	for i, dense := range t.DenseFloat {
		add(names.DenseFloat[i], plainData(column.Float32, dense.Values))
	}
	for i, sparse := range t.SparseFloatValues {
		addSparse(names.SparseFloat[i], t.SparseFloatIndices[i].Values, plainData(column.Float32, sparse.Values))
	}
	for i, sparse := range t.SparseIntValues {
		addSparse(names.SparseInt[i], t.SparseIntIndices[i].Values, plainData(column.Int64, sparse.Values))
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, int64(t.BatchSize)), nil
}

func plainData[T float32 | int64](kind column.Kind, values []T) arrow.ArrayData {
	return array.NewData(arrowTypes[kind], len(values), []*memory.Buffer{nil, memory.NewBufferBytes(column.Cast[byte](values))}, nil, 0, 0)
}

// TransformTensors computes the outputs as a batch of tensors, for a tree model. Each slot of a float
// output is a dense feature. A list of floats, or floats in the layout "sparse" or "coo", is a sparse
// float feature. Ids and other integers are sparse int features, where a missing value has no entry.
func (p *Pipeline) TransformTensors(ctx context.Context, b Batch, options ...CallOption) (*Tensors, error) {
	request, _, err := requestOf(options)
	if err != nil {
		return nil, err
	}
	for {
		planned := p.current.Load()
		layouts, err := p.call(ctx, "tensorLayouts", request, nil)
		if err != nil {
			return nil, err
		}
		features, err := p.TransformBatch(ctx, b, append(slices.Clip(options), CallOption{key: "layouts", value: layouts})...)
		if p.current.Load() != planned {
			continue // it was reloaded between the two calls
		}
		if err != nil {
			return nil, err
		}
		return tensorsOf(features), nil
	}
}

func tensorsOf(features *Features) *Tensors {
	t := &Tensors{BatchSize: features.Rows}
	rows := int64(features.Rows)
	for _, name := range features.Names() {
		f := features.Get(name)
		floats := appendAs(f.Float32s, f.Float64s)
		if f.Layout == "dense" {
			t.addDense(f, floats)
			continue
		}
		n := int64(len(f.Indices) / 2)
		indices := IntTensor{Shape: []int64{n, 2}, Values: f.Indices}
		shape := IntTensor{Shape: []int64{2}, Values: []int64{rows, int64(f.Width)}}
		if f.Type == "float32" || f.Type == "float64" {
			t.Names.SparseFloat = append(t.Names.SparseFloat, name)
			t.SparseFloatIndices, t.SparseFloatShapes = append(t.SparseFloatIndices, indices), append(t.SparseFloatShapes, shape)
			t.SparseFloatValues = append(t.SparseFloatValues, FloatTensor{Shape: []int64{n}, Values: floats})
			continue
		}
		t.Names.SparseInt = append(t.Names.SparseInt, name)
		t.SparseIntIndices, t.SparseIntShapes = append(t.SparseIntIndices, indices), append(t.SparseIntShapes, shape)
		t.SparseIntValues = append(t.SparseIntValues, IntTensor{Shape: []int64{n}, Values: appendAs(appendAs(f.Int64s, f.Int32s), column.Cast[uint8](f.Bools))})
	}
	return t
}

func (t *Tensors) addDense(f *Feature, matrix []float32) {
	for slot := range f.Width {
		name := f.Name
		values := matrix
		if f.Width > 1 {
			name = name + "[" + strconv.Itoa(slot) + "]"
			values = make([]float32, t.BatchSize)
			for row := range values {
				values[row] = matrix[row*f.Width+slot]
			}
		}
		t.Names.DenseFloat = append(t.Names.DenseFloat, name)
		t.DenseFloat = append(t.DenseFloat, FloatTensor{Shape: []int64{int64(t.BatchSize), 1}, Values: values})
	}
}

func appendAs[To float32 | int64, From float64 | int32 | uint8](to []To, from []From) []To {
	to = slices.Grow(to, len(from))
	for _, value := range from {
		to = append(to, To(value))
	}
	return to
}
