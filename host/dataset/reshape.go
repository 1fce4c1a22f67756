package dataset

import (
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/decimal128"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// This file gives some kinds of column in Arrow and Parquet files a form that an input can read.

// isSparse reports whether a type is that of a sparse output. Its members are read as
// the columns NAME_indices and NAME_values, which is how TFRecord holds them.
func isSparse(t arrow.DataType) bool {
	members, ok := t.(*arrow.StructType)
	return ok && members.NumFields() == 2 && members.Field(0).Name == "indices" && members.Field(1).Name == "values" &&
		members.Field(0).Type.ID() == arrow.LIST && members.Field(1).Type.ID() == arrow.LIST
}

func sparseMemberName(column, member string) string { return column + "_" + member }

// reshaped turns durations into float64 seconds, as expressions have them, since the unit that a file
// happens to use must not change a feature. It also widens the decimals that the note tells of.
func reshaped(values arrow.Array, note fieldNote) arrow.Array {
	data := reshapedData(values.Data(), note)
	if data == values.Data() {
		return values
	}
	return array.MakeFromData(data)
}

func reshapedData(data arrow.ArrayData, note fieldNote) arrow.ArrayData {
	switch t := data.DataType().(type) {
	case *arrow.DurationType:
		perSecond := float64(time.Second / t.Unit.Multiplier())
		return mapValues(data, arrow.PrimitiveTypes.Float64, func(count int64) float64 { return float64(count) / perSecond })
	case *arrow.DictionaryType:
		values := reshapedData(data.Dictionary(), note)
		if values == data.Dictionary() {
			return data
		}
		changed := &arrow.DictionaryType{IndexType: t.IndexType, ValueType: values.DataType()}
		return array.NewDataWithDictionary(changed, data.Len(), data.Buffers(), data.NullN(), data.Offset(), values.(*array.Data))
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType, *arrow.StructType:
		return reshapedChildren(data, note)
	case arrow.FixedWidthDataType:
		if note.decimal != nil && t.BitWidth() == 32 {
			return mapValues(data, note.decimal, func(digits int32) decimal128.Num { return decimal128.FromI64(int64(digits)) })
		}
		if note.decimal != nil && t.BitWidth() == 128 {
			return array.NewData(note.decimal, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
		}
		if note.decimal != nil {
			return mapValues(data, note.decimal, decimal128.FromI64)
		}
	}
	return data
}

func reshapedChildren(data arrow.ArrayData, note fieldNote) arrow.ArrayData {
	fields := data.DataType().(arrow.NestedType).Fields()
	children := make([]arrow.ArrayData, len(fields))
	changed := false
	for i, child := range data.Children() {
		children[i] = reshapedData(child, note.child(i))
		fields[i].Type = children[i].DataType()
		changed = changed || children[i] != child
	}
	if !changed {
		return data
	}
	var t arrow.DataType
	switch own := data.DataType().(type) {
	case *arrow.ListType:
		t = arrow.ListOfField(fields[0])
	case *arrow.LargeListType:
		t = arrow.LargeListOfField(fields[0])
	case *arrow.FixedSizeListType:
		t = arrow.FixedSizeListOfField(own.Len(), fields[0])
	default:
		t = arrow.StructOf(fields...)
	}
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// mapValues returns an array of another type, with the same nulls.
func mapValues[From int32 | int64, To float64 | decimal128.Num](data arrow.ArrayData, t arrow.DataType, convert func(From) To) arrow.ArrayData {
	var values []To
	if data.Len() > 0 {
		values = make([]To, data.Offset()+data.Len())
		for i, value := range arrow.GetData[From](data.Buffers()[1].Bytes())[:len(values)] {
			values[i] = convert(value)
		}
	}
	buffers := []*memory.Buffer{data.Buffers()[0], memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.NewData(t, data.Len(), buffers, nil, data.NullN(), data.Offset())
}

// recordWith makes a record of columns whose types may have changed.
func recordWith(fields []arrow.Field, columns []arrow.Array, rows int64) arrow.Record {
	for j := range fields {
		fields[j].Type = columns[j].DataType()
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, rows)
}

func emptyRecord(fields []arrow.Field) arrow.Record {
	columns := make([]arrow.Array, len(fields))
	for i, field := range fields {
		t := field.Type
		if dictionary, ok := t.(*arrow.DictionaryType); ok { // Not every dictionary can be built.
			t = dictionary.ValueType
		}
		columns[i] = reshaped(array.NewBuilder(memory.DefaultAllocator, t).NewArray(), fieldNote{})
	}
	return recordWith(fields, columns, 0)
}
