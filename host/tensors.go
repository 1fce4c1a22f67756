package host

import (
	"context"
	"iter"
	"strconv"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

type (
	// FloatTensor is float32 values in row-major order, and their shape.
	FloatTensor = batch.Tensor[float32]
	// IntTensor is int64 values in row-major order, and their shape.
	IntTensor = batch.Tensor[int64]
	// TensorLists is a batch as seven lists of tensors, before it is checked.
	TensorLists = batch.TensorLists
	// TensorExample is one row of a batch of tensors.
	TensorExample = batch.TensorExample
	// TensorError is the first rule that a batch of tensors breaks. It wraps an [*Error].
	TensorError = batch.TensorError
)

// InferBatchSize is the batch size that has [CheckTensors] take it from the tensors.
const InferBatchSize = batch.InferBatchSize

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
	size, broken, err := rt.checkOutline(ctx, &lists, batchSize)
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

func (rt *Runtime) checkOutline(ctx context.Context, lists *TensorLists, batchSize int) (int, *TensorError, error) {
	if rt.module == nil {
		size, broken := core.CheckTensors(lists, batchSize)
		return size, broken, nil
	}
	words := outlineWords.Get().(*[]int64)
	defer outlineWords.Put(words)
	*words = core.AppendOutline((*words)[:0], lists)
	var reply *core.CheckTensorsReply
	err := rt.with(ctx, func(in *instance) (err error) {
		reply, _, err = core.Ask(in, &core.CheckTensorsRequest{BatchSize: batchSize}, raw.Cast[byte](*words))
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	if reply.Failure != nil {
		return 0, &TensorError{Rule: reply.Rule, List: reply.List, Index: reply.Index, Message: reply.Detail}, nil
	}
	return reply.BatchSize, nil, nil
}

// Examples iterates the rows from start up to end. Each step overwrites the one example.
func (t *Tensors) Examples(start, end int) (iter.Seq[*TensorExample], error) {
	return batch.TensorExamples(&t.TensorLists, t.BatchSize, start, end)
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
		fields = append(fields, arrow.Field{Name: name, Type: data.DataType()})
		columns = append(columns, array.MakeFromData(data))
	}
	addSparse := func(name string, pairs []int64, values arrow.ArrayData) {
		splits := make([]int32, t.BatchSize+1)
		places := make([]int64, values.Len())
		for i := range places {
			splits[pairs[2*i]+1] = int32(i + 1)
			places[i] = pairs[2*i+1]
		}
		for row := range t.BatchSize {
			splits[row+1] = max(splits[row+1], splits[row])
		}
		add(name, listData(arrow.ListOf(values.DataType()), t.BatchSize, raw.Cast[byte](splits), values))
		add(name+".columns", listData(arrow.ListOf(arrow.PrimitiveTypes.Int64), t.BatchSize, raw.Cast[byte](splits), plainData(arrow.PrimitiveTypes.Int64, places)))
	}
	for i, dense := range t.DenseFloat {
		add(names.DenseFloat[i], plainData(arrow.PrimitiveTypes.Float32, dense.Values))
	}
	for i, sparse := range t.SparseFloatValues {
		addSparse(names.SparseFloat[i], t.SparseFloatIndices[i].Values, plainData(arrow.PrimitiveTypes.Float32, sparse.Values))
	}
	for i, sparse := range t.SparseIntValues {
		addSparse(names.SparseInt[i], t.SparseIntIndices[i].Values, plainData(arrow.PrimitiveTypes.Int64, sparse.Values))
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, int64(t.BatchSize)), nil
}

func plainData[T float32 | int64](t arrow.DataType, values []T) arrow.ArrayData {
	return array.NewData(t, len(values), []*memory.Buffer{nil, memory.NewBufferBytes(raw.Cast[byte](values))}, nil, 0, 0)
}

// TransformTensors computes the outputs as a batch of tensors, for a tree model. Each slot of a float
// output is a dense feature. A list of floats, or floats in the layout "sparse" or "coo", is a sparse
// float feature. Ids and other integers are sparse int features, where a missing value has no entry.
func (p *Pipeline) TransformTensors(ctx context.Context, b Batch, options ...CallOption) (*Tensors, error) {
	features, err := p.features(ctx, makingTensors, b, options)
	if err != nil {
		return nil, err
	}
	t := &Tensors{BatchSize: features.Rows}
	for i := range features.layout.Outputs {
		t.add(features.at(i))
	}
	return t, nil
}

// add gives shapes to an output that the engine has put in a tensor's form.
func (t *Tensors) add(f *Feature) {
	rows := int64(t.BatchSize)
	if f.Layout == "dense" {
		t.Names.DenseFloat = append(t.Names.DenseFloat, f.Name)
		t.DenseFloat = append(t.DenseFloat, FloatTensor{Shape: []int64{rows, 1}, Values: f.Float32s})
		return
	}
	entries := int64(len(f.Indices) / 2)
	indices := IntTensor{Shape: []int64{entries, 2}, Values: f.Indices}
	shape := IntTensor{Shape: []int64{2}, Values: []int64{rows, int64(f.Width)}}
	if f.Type == "float32" {
		t.Names.SparseFloat = append(t.Names.SparseFloat, f.Name)
		t.SparseFloatIndices = append(t.SparseFloatIndices, indices)
		t.SparseFloatValues = append(t.SparseFloatValues, FloatTensor{Shape: []int64{entries}, Values: f.Float32s})
		t.SparseFloatShapes = append(t.SparseFloatShapes, shape)
		return
	}
	t.Names.SparseInt = append(t.Names.SparseInt, f.Name)
	t.SparseIntIndices = append(t.SparseIntIndices, indices)
	t.SparseIntValues = append(t.SparseIntValues, IntTensor{Shape: []int64{entries}, Values: f.Int64s})
	t.SparseIntShapes = append(t.SparseIntShapes, shape)
}
