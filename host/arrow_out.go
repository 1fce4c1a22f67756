package host

import (
	"encoding/binary"
	"math/bits"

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

// record wraps a session's buffers as Arrow arrays, without a copy. If the buffers are the record's alone, the large ones
// are recycled when their last array is released. All other memory is left to the garbage collector.
func (l *layout) record(buffers [][]byte, rows int, ownsBuffers bool) (arrow.Record, error) {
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
	columns := make([]outputColumn, len(l.Outputs))
	for i := range columns {
		c := &columns[i]
		out := &l.Outputs[i]
		recycles := ownsBuffers && len(buffers[out.Buffers.Values]) >= smallestRecycled
		c.setValues(out, l.valueTypes[i], buffers, recycles)
		record.columns = append(record.columns, array.MakeFromData(c.data(out, schema.Field(i).Type, buffers, rows)))
		if recycles {
			c.valueBuffer.Release() // The values hold it now.
			record.recycles = true
		}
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

// outputColumn holds the parts of an output's array in one allocation. Its Data start with no references,
// so each is released with the last array or list that has retained it.
type outputColumn struct {
	values       array.Data
	valueBuffer  memory.Buffer
	valueBuffers [3]*memory.Buffer

	outer        array.Data // the list or struct around the values, if there is one
	outerBuffers [2]*memory.Buffer
	children     [1]arrow.ArrayData
}

func (c *outputColumn) setValues(out *core.OutputLayout, t arrow.DataType, buffers [][]byte, recycles bool) {
	parts := append(c.valueBuffers[:0], nil)
	valid, nulls := packBits(optional(buffers, out.Buffers.Missing), 0)
	if nulls > 0 {
		parts[0] = memory.NewBufferBytes(valid)
	}
	values := buffers[out.Buffers.Values]
	count := len(values)
	switch t.ID() {
	case arrow.STRING:
		offsets := buffers[out.Buffers.Offsets]
		parts = append(parts, memory.NewBufferBytes(offsets))
		count = len(offsets)/4 - 1
	case arrow.BOOL:
		values, _ = packBits(values, 1)
	case arrow.FLOAT32, arrow.INT32:
		count /= 4
	default:
		count /= 8
	}
	if recycles {
		c.valueBuffer = *memory.NewBufferWithAllocator(values, &recycler{})
	} else {
		c.valueBuffer = *memory.NewBufferBytes(values)
	}
	c.values.Reset(t, count, append(parts, &c.valueBuffer), nil, nulls, 0)
}

// data returns the column as that type, once its values are set.
func (c *outputColumn) data(out *core.OutputLayout, t arrow.DataType, buffers [][]byte, rows int) arrow.ArrayData {
	splits := optional(buffers, out.Buffers.Splits)
	c.children[0] = &c.values
	switch t := t.(type) {
	case *arrow.FixedSizeListType:
		c.outer.Reset(t, rows, c.outerBuffers[:1], c.children[:], 0, 0)
	case *arrow.ListType:
		if splits == nil {
			splits = make([]byte, 4*rows+4)
		}
		c.outerBuffers[1] = memory.NewBufferBytes(splits)
		c.outer.Reset(t, rows, c.outerBuffers[:], c.children[:], 0, 0)
	case *arrow.StructType:
		slots := memory.NewBufferBytes(buffers[out.Buffers.Indices])
		indices := array.NewData(arrow.PrimitiveTypes.Int64, c.values.Len(), []*memory.Buffer{nil, slots}, nil, 0, 0)
		valueLists := listData(t.Field(1).Type, rows, splits, &c.values)
		defer valueLists.Release()
		c.outer.Reset(t, rows, c.outerBuffers[:1], []arrow.ArrayData{listData(t.Field(0).Type, rows, splits, indices), valueLists}, 0, 0)
	default:
		return &c.values
	}
	return &c.outer
}

func listData(t arrow.DataType, rows int, splits []byte, values arrow.ArrayData) arrow.ArrayData {
	return array.NewData(t, rows, []*memory.Buffer{nil, memory.NewBufferBytes(splits)}, []arrow.ArrayData{values}, 0, 0)
}

// packBits makes a bitmap of the bytes that equal set, and counts the others. Each byte is 0 or 1.
func packBits(bytes []byte, set byte) (bitmap []byte, others int) {
	const ones = 0x0101010101010101
	const gatherer = 0x0102040810204080 // Multiplying by it brings the lowest bit of each byte into the top byte.
	bitmap = make([]byte, (len(bytes)+7)/8)
	flips := ones * uint64(1-set)
	others = len(bytes)
	for i := range bitmap {
		eight := bytes[8*i:]
		kept := uint64(ones)
		if len(eight) < 8 {
			kept >>= 8 * (8 - len(eight))
			eight = append(make([]byte, 0, 8), eight...)[:8]
		}
		bitmap[i] = byte((binary.LittleEndian.Uint64(eight) ^ flips) & kept * gatherer >> 56)
		others -= bits.OnesCount8(bitmap[i])
	}
	return bitmap, others
}
