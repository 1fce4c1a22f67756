package host

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/matrix"
)

var arrowTypes = [...]arrow.DataType{
	column.Float32: arrow.PrimitiveTypes.Float32, column.Float64: arrow.PrimitiveTypes.Float64,
	column.Int32: arrow.PrimitiveTypes.Int32, column.Int64: arrow.PrimitiveTypes.Int64, column.Uint64: arrow.PrimitiveTypes.Uint64,
	column.Bool: arrow.FixedWidthTypes.Boolean, column.Timestamp: arrow.FixedWidthTypes.Timestamp_us, column.String: arrow.BinaryTypes.String,
}

// record wraps a session's buffers as Arrow arrays, without a copy. Their memory is the collector's.
func (l *layout) record(buffers [][]byte, rows int) (arrow.Record, error) {
	schema := l.schema
	if schema == nil {
		for _, out := range l.outputs {
			if out.layout == "coo" {
				return nil, fault.New(CodeUsage, `the output %q is "coo", which has no rows to put in a record`, out.name).
					WithHint(`Ask for the layout "sparse", or use TransformBatch.`)
			}
		}
		schema = l.schemaOf(buffers)
	}
	record := &outputRecord{schema: schema, rows: int64(rows)}
	record.columns = record.few[:0]
	for i := range l.outputs {
		record.columns = append(record.columns, array.MakeFromData(l.outputs[i].arrowData(schema.Field(i).Type, buffers, rows)))
	}
	return record, nil
}

func (l *layout) schemaOf(buffers [][]byte) *arrow.Schema {
	fields := make([]arrow.Field, len(l.outputs))
	for i := range l.outputs {
		out := &l.outputs[i]
		width := l.outputs[i].width
		if out.layout == "padded" {
			width = out.widthIn(buffers)
		}
		fields[i] = arrow.Field{Name: out.name, Type: out.arrowType(width), Nullable: out.missing >= 0}
	}
	return arrow.NewSchema(fields, nil)
}

func (out *outputLayout) arrowType(width int) arrow.DataType {
	element := arrowTypes[out.kind]
	switch {
	case out.layout == "sparse":
		return arrow.StructOf(arrow.Field{Name: "indices", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)}, arrow.Field{Name: "values", Type: arrow.ListOf(element)})
	case out.layout == "ragged" || width == 0: // Arrow has no fixed size of 0
		return arrow.ListOf(element)
	case out.scalar && out.layout == "dense":
		return element
	}
	return arrow.FixedSizeListOf(int32(width), element)
}

func (out *outputLayout) arrowData(t arrow.DataType, buffers [][]byte, rows int) arrow.ArrayData {
	values := out.arrowValues(buffers)
	splits := out.splits.of(buffers)
	switch t := t.(type) {
	case *arrow.FixedSizeListType:
		parts := &struct {
			buffers  [1]*memory.Buffer
			children [1]arrow.ArrayData
		}{children: [1]arrow.ArrayData{values}}
		return array.NewData(t, rows, parts.buffers[:], parts.children[:], 0, 0)
	case *arrow.ListType:
		if splits == nil {
			splits = make([]byte, 4*rows+4)
		}
		return listData(t, rows, splits, values)
	case *arrow.StructType:
		indices := array.NewData(arrow.PrimitiveTypes.Int64, values.Len(), []*memory.Buffer{nil, memory.NewBufferBytes(out.indices.of(buffers))}, nil, 0, 0)
		lists := []arrow.ArrayData{listData(t.Field(0).Type, rows, splits, indices), listData(t.Field(1).Type, rows, splits, values)}
		return array.NewData(t, rows, []*memory.Buffer{nil}, lists, 0, 0)
	}
	return values
}

func listData(t arrow.DataType, rows int, splits []byte, values arrow.ArrayData) arrow.ArrayData {
	return array.NewData(t, rows, []*memory.Buffer{nil, memory.NewBufferBytes(splits)}, []arrow.ArrayData{values}, 0, 0)
}

func (out *outputLayout) arrowValues(buffers [][]byte) arrow.ArrayData {
	var valid *memory.Buffer
	bits, nulls := packBits(out.missing.of(buffers), 0)
	if nulls > 0 {
		valid = memory.NewBufferBytes(bits)
	}
	t := arrowTypes[out.kind]
	values := out.values.of(buffers)
	n := len(values) / matrix.Size(out.kind)
	switch out.kind {
	case column.String:
		offsets := out.offsets.of(buffers)
		return array.NewData(t, len(offsets)/4-1, []*memory.Buffer{valid, memory.NewBufferBytes(offsets), memory.NewBufferBytes(values)}, nil, nulls, 0)
	case column.Bool:
		values, _ = packBits(values, 1)
	}
	parts := &struct { // in one allocation
		values  memory.Buffer
		buffers [2]*memory.Buffer
	}{values: *memory.NewBufferBytes(values)}
	parts.buffers = [2]*memory.Buffer{valid, &parts.values}
	return array.NewData(t, n, parts.buffers[:], nil, nulls, 0)
}

// packBits makes a bitmap of the bytes that equal set, and counts the others.
func packBits(bytes []byte, set byte) (bits []byte, others int) {
	bits = make([]byte, (len(bytes)+7)/8)
	for i, b := range bytes {
		if b == set {
			bits[i/8] |= 1 << (i % 8)
		} else {
			others++
		}
	}
	return bits, others
}
