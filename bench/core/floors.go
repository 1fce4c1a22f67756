package main

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	farm "github.com/dgryski/go-farm"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
)

// This file times parts of our job as their libraries do them, with none of the rest.

// sink keeps the compiler from dropping the work.
var sink struct {
	record arrow.Record
	hashes uint64
}

func measureFloors(name string) {
	p := timing.Must(host.Load(ctx, read(name+".pipeline.json"), host.Native()))
	w := readWorkload(name, p)
	schema := timing.Must(p.Transform(ctx, w.record.NewSlice(0, 1))).Schema()
	if timing.Wanted("floor-record-go", name, 1) {
		timing.Measure("floor-record-go", name, 1, 1, func() { sink.record = emptyRow(schema) })
	}
	if name == "clicks" {
		timing.Sizes("floor-hashes-go", name, int(w.record.NumRows()), func(start, end int) func() {
			record := w.record.NewSlice(int64(start), int64(end))
			return func() { sink.hashes = hashStrings(record) }
		})
	}
}

// emptyRow makes a record of one row of zeros. Its columns are vectors of four bytes a value.
func emptyRow(schema *arrow.Schema) arrow.Record {
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		t := schema.Field(i).Type.(*arrow.FixedSizeListType)
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 4*t.Len()))}
		values := array.NewData(t.Elem(), int(t.Len()), buffers, nil, 0, 0)
		columns[i] = array.MakeFromData(array.NewData(t, 1, buffers[:1], []arrow.ArrayData{values}, 0, 0))
	}
	return array.NewRecord(schema, columns, 1)
}

func hashStrings(record arrow.Record) (sum uint64) {
	for _, column := range record.Columns() {
		texts, isText := column.(*array.String)
		if !isText {
			continue
		}
		bytes := texts.Data().Buffers()[2].Bytes()
		offsets := texts.ValueOffsets()
		for i, end := range offsets[1:] {
			sum += farm.Fingerprint64(bytes[offsets[i]:end])
		}
	}
	return sum
}
