package host

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
)

var arrowTypes = map[string]arrow.DataType{
	"float32":   arrow.PrimitiveTypes.Float32,
	"float64":   arrow.PrimitiveTypes.Float64,
	"int32":     arrow.PrimitiveTypes.Int32,
	"int64":     arrow.PrimitiveTypes.Int64,
	"uint64":    arrow.PrimitiveTypes.Uint64,
	"bool":      arrow.FixedWidthTypes.Boolean,
	"timestamp": arrow.FixedWidthTypes.Timestamp_us,
	"string":    arrow.BinaryTypes.String,
}

// record wraps a session's buffers as Arrow arrays, without a copy. The garbage collector owns their memory.
func (l *layout) record(buffers [][]byte, rows int) (arrow.Record, error) {
	schema := l.schema
	if schema == nil {
		for _, out := range l.Outputs {
			if out.Layout == "coo" {
				return nil, fault.New(CodeUsage, `the output %q is "coo", which has no rows to put in a record`, out.Name).
					WithHint(`Ask for the layout "sparse", or use TransformBatch.`)
			}
		}
		schema = l.schemaOf(buffers)
	}
	record := &outputRecord{schema: schema, rows: int64(rows)}
	record.columns = record.few[:0]
	for i := range l.Outputs {
		record.columns = append(record.columns, array.MakeFromData(arrowData(&l.Outputs[i], schema.Field(i).Type, l.valueTypes[i], buffers, rows)))
	}
	return record, nil
}

func (l *layout) schemaOf(buffers [][]byte) *arrow.Schema {
	fields := make([]arrow.Field, len(l.Outputs))
	for i := range l.Outputs {
		out := &l.Outputs[i]
		width := out.Width
		if out.Layout == "padded" {
			width = widthOf(out, buffers)
		}
		fields[i] = arrow.Field{Name: out.Name, Type: arrowType(out, l.valueTypes[i], width), Nullable: out.Buffers.Missing != 0}
	}
	return arrow.NewSchema(fields, nil)
}

func arrowType(out *core.OutputLayout, element arrow.DataType, width int) arrow.DataType {
	switch {
	case out.Layout == "sparse":
		return arrow.StructOf(arrow.Field{Name: "indices", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)}, arrow.Field{Name: "values", Type: arrow.ListOf(element)})
	case out.Layout == "ragged" || width == 0: // Arrow has no fixed size of 0
		return arrow.ListOf(element)
	case out.Scalar && out.Layout == "dense":
		return element
	}
	return arrow.FixedSizeListOf(int32(width), element)
}

func arrowData(out *core.OutputLayout, t, element arrow.DataType, buffers [][]byte, rows int) arrow.ArrayData {
	values := arrowValues(out, element, buffers)
	splits := optional(buffers, out.Buffers.Splits)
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
		indices := array.NewData(arrow.PrimitiveTypes.Int64, values.Len(), []*memory.Buffer{nil, memory.NewBufferBytes(buffers[out.Buffers.Indices])}, nil, 0, 0)
		lists := []arrow.ArrayData{listData(t.Field(0).Type, rows, splits, indices), listData(t.Field(1).Type, rows, splits, values)}
		return array.NewData(t, rows, []*memory.Buffer{nil}, lists, 0, 0)
	}
	return values
}

func listData(t arrow.DataType, rows int, splits []byte, values arrow.ArrayData) arrow.ArrayData {
	return array.NewData(t, rows, []*memory.Buffer{nil, memory.NewBufferBytes(splits)}, []arrow.ArrayData{values}, 0, 0)
}

func arrowValues(out *core.OutputLayout, t arrow.DataType, buffers [][]byte) arrow.ArrayData {
	var valid *memory.Buffer
	bits, nulls := packBits(optional(buffers, out.Buffers.Missing), 0)
	if nulls > 0 {
		valid = memory.NewBufferBytes(bits)
	}
	values := buffers[out.Buffers.Values]
	n := len(values)
	switch t.ID() {
	case arrow.STRING:
		offsets := buffers[out.Buffers.Offsets]
		return array.NewData(t, len(offsets)/4-1, []*memory.Buffer{valid, memory.NewBufferBytes(offsets), memory.NewBufferBytes(values)}, nil, nulls, 0)
	case arrow.BOOL:
		values, _ = packBits(values, 1)
	case arrow.FLOAT32, arrow.INT32:
		n /= 4
	default:
		n /= 8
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
