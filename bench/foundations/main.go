// Command foundations times tensor checks and collection, natively and in wazero, beside a plain
// copy of their input. The data is generated; node.mjs generates batches of the same shape.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/raw"
)

var (
	ctx    = context.Background()
	random = rand.New(rand.NewPCG(1, 1))
)

// heldRows is how many rows are collected, or copied and kept, before all are dropped.
const heldRows = 1 << 18

// tensors returns 8 dense, 4 sparse float and 4 sparse int features, with 0 to 4 entries a row, and their buffers.
func tensors(rows int) (l host.TensorLists, buffers [][]byte) {
	n := int64(rows)
	for range 8 {
		values := make([]float32, rows)
		l.DenseFloat = append(l.DenseFloat, host.FloatTensor{Shape: []int64{n, 1}, Values: values})
		buffers = append(buffers, raw.Cast[byte](values))
	}
	for i := range 8 {
		var pairs []int64
		for row := range n {
			for k := range random.Int64N(5) {
				pairs = append(pairs, row, 10*k+random.Int64N(10))
			}
		}
		count := int64(len(pairs) / 2)
		indices := host.IntTensor{Shape: []int64{count, 2}, Values: pairs}
		shape := host.IntTensor{Shape: []int64{2}, Values: []int64{n, 40}}
		buffers = append(buffers, raw.Cast[byte](pairs), raw.Cast[byte](shape.Values))
		if i < 4 {
			values := host.FloatTensor{Shape: []int64{count}, Values: make([]float32, count)}
			l.SparseFloatIndices = append(l.SparseFloatIndices, indices)
			l.SparseFloatShapes = append(l.SparseFloatShapes, shape)
			l.SparseFloatValues = append(l.SparseFloatValues, values)
			buffers = append(buffers, raw.Cast[byte](values.Values))
		} else {
			values := host.IntTensor{Shape: []int64{count}, Values: make([]int64, count)}
			l.SparseIntIndices = append(l.SparseIntIndices, indices)
			l.SparseIntShapes = append(l.SparseIntShapes, shape)
			l.SparseIntValues = append(l.SparseIntValues, values)
			buffers = append(buffers, raw.Cast[byte](values.Values))
		}
	}
	for _, buffer := range buffers { // untouched pages would all be one page of zeros, and too quick to read
		copy(buffer, slices.Clone(buffer))
	}
	return l, buffers
}

// examples returns 6 numerical features, 4 categorical strings, a categorical integer and a set of strings.
// One numerical and one categorical feature are missing in a tenth of the rows.
func examples(rows int) (record arrow.Record, features []host.CollectedFeature, buffers [][]byte) {
	var fields []arrow.Field
	add := func(count int, semantic host.Semantic, t arrow.DataType) {
		for range count {
			name := fmt.Sprint("f", len(fields))
			fields = append(fields, arrow.Field{Name: name, Type: t, Nullable: true})
			features = append(features, host.CollectedFeature{Name: name, Semantic: semantic})
		}
	}
	add(6, host.Numerical, arrow.PrimitiveTypes.Float32)
	add(4, host.Categorical, arrow.BinaryTypes.String)
	add(1, host.Categorical, arrow.PrimitiveTypes.Int64)
	add(1, host.CategoricalSet, arrow.ListOf(arrow.BinaryTypes.String))
	b := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	word := func() string { return "abcdefghijklmnop"[random.IntN(12):] }
	for j, field := range b.Fields() {
		for range rows {
			if (j == 0 || j == 6) && random.IntN(10) == 0 {
				field.AppendNull()
				continue
			}
			switch field := field.(type) {
			case *array.Float32Builder:
				field.Append(random.Float32())
			case *array.StringBuilder:
				field.Append(word())
			case *array.Int64Builder:
				field.Append(random.Int64N(1000))
			case *array.ListBuilder:
				field.Append(true)
				for range random.IntN(5) {
					field.ValueBuilder().(*array.StringBuilder).Append(word())
				}
			}
		}
	}
	record = b.NewRecord()
	for _, c := range record.Columns() {
		for _, data := range append([]arrow.ArrayData{c.Data()}, c.Data().Children()...) {
			for i, buffer := range data.Buffers() {
				if buffer != nil && (i > 0 || data.NullN() > 0) {
					buffers = append(buffers, buffer.Bytes())
				}
			}
		}
	}
	return record, features, buffers
}

// measure times whole rounds of calls.
func measure(peer, workload string, rows, round int, call, endRound func()) {
	if timing.Wanted(peer, workload, rows) {
		timing.Measure(peer, workload, rows, round*rows, func() {
			for range round {
				call()
			}
			endRound()
		})
	}
}

func measureCopy(workload string, rows, round int, buffers [][]byte) {
	var kept [][]byte
	measure("copy-go", workload, rows, round, func() {
		for _, buffer := range buffers {
			kept = append(kept, slices.Clone(buffer))
		}
	}, func() {
		clear(kept)
		kept = kept[:0]
	})
}

func main() {
	defer timing.Start()()
	peers := []string{"skewless-native", "skewless-wazero"}
	options := [][]host.Option{{host.Native()}, nil}
	for _, rows := range []int{1, 128, 65536} {
		lists, buffers := tensors(rows)
		measureCopy("tensor-check", rows, 1, buffers)
		for i, peer := range peers {
			measure(peer, "tensor-check", rows, 1, func() { timing.Must(host.CheckTensors(ctx, lists, rows, options[i]...)) }, func() {})
		}
		record, features, buffers := examples(rows)
		round := min(heldRows/rows, 2048)
		measureCopy("collect", rows, round, buffers)
		for i, peer := range peers {
			if !timing.Wanted(peer, "collect", rows) {
				continue
			}
			c := timing.Must(host.NewCollector(ctx, 0, options[i]...))
			timing.Must(c.Append(ctx, host.Dataset{}, host.Record(record), features...))
			if back := timing.Must(c.Record(ctx, host.Dataset{})); !slices.EqualFunc(back.Columns(), record.Columns(), array.Equal) {
				log.Fatalf("%s did not give back what it collected", peer)
			}
			measure(peer, "collect", rows, round, func() { timing.Must(c.Append(ctx, host.Dataset{}, host.Record(record))) }, func() { timing.Check(c.Clear(ctx, host.Dataset{})) })
			timing.Check(c.Close(ctx))
		}
	}
}
