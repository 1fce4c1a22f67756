package parquetfile

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The names that the format gives to the two levels inside a list.
const (
	listWrapperName = "list"
	listElementName = "element"
)

// Writable reports whether columns of a type can be written.
func Writable(t arrow.DataType) bool {
	switch t.ID() {
	case arrow.LIST, arrow.FIXED_SIZE_LIST, arrow.STRUCT:
		fields := t.(arrow.NestedType).Fields()
		return len(fields) > 0 && !slices.ContainsFunc(fields, func(field arrow.Field) bool { return !Writable(field.Type) })
	}
	return leafElement(t).Type.Valid
}

// schemaElements lists a schema's nodes depth first, as a footer does.
func schemaElements(schema *arrow.Schema) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(schema.NumFields()))}}
	for _, field := range schema.Fields() {
		elements = appendField(elements, field)
	}
	return elements
}

func appendField(elements []format.SchemaElement, field arrow.Field) []format.SchemaElement {
	element := leafElement(field.Type)
	element.Name = field.Name
	element.RepetitionType.Set(format.Required)
	if field.Nullable {
		element.RepetitionType.Set(format.Optional)
	}
	switch t := field.Type.(type) {
	case arrow.ListLikeType:
		element.NumChildren.Set(1)
		element.LogicalType.Value = &format.ListType{}
		element.ConvertedType.Set(deprecated.List)
		wrapper := format.SchemaElement{Name: listWrapperName, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New[int32](1)}
		return appendField(append(elements, element, wrapper), elementField(t))
	case *arrow.StructType:
		element.NumChildren.Set(int32(t.NumFields()))
		elements = append(elements, element)
		for _, member := range t.Fields() {
			elements = appendField(elements, member)
		}
		return elements
	}
	return append(elements, element)
}

func elementField(list arrow.ListLikeType) arrow.Field {
	field := list.ElemField()
	field.Name = listElementName
	return field
}

var plainTypes = map[arrow.Type]format.Type{
	arrow.BOOL:    format.Boolean,
	arrow.INT32:   format.Int32,
	arrow.INT64:   format.Int64,
	arrow.FLOAT32: format.Float,
	arrow.FLOAT64: format.Double,
}

var annotatedIntegers = map[arrow.Type]deprecated.ConvertedType{
	arrow.INT8:   deprecated.Int8,
	arrow.INT16:  deprecated.Int16,
	arrow.UINT8:  deprecated.Uint8,
	arrow.UINT16: deprecated.Uint16,
	arrow.UINT32: deprecated.Uint32,
	arrow.UINT64: deprecated.Uint64,
}

var timeUnits = map[arrow.TimeUnit]format.TimeUnitValue{
	arrow.Millisecond: &format.MilliSeconds{},
	arrow.Microsecond: &format.MicroSeconds{},
	arrow.Nanosecond:  &format.NanoSeconds{},
}

// leafElement returns the node of a type that is not nested. Any other gives a node without a type.
func leafElement(t arrow.DataType) (element format.SchemaElement) {
	if stored, ok := plainTypes[t.ID()]; ok {
		element.Type.Set(stored)
	}
	if converted, ok := annotatedIntegers[t.ID()]; ok {
		element.Type.Set(format.Int32)
		if t.ID() == arrow.UINT64 {
			element.Type.Set(format.Int64)
		}
		element.ConvertedType.Set(converted)
		element.LogicalType.Value = &format.IntType{
			BitWidth: int8(t.(arrow.FixedWidthDataType).BitWidth()),
			IsSigned: arrow.IsSignedInteger(t.ID()),
		}
	}
	if t.ID() == arrow.STRING {
		element.Type.Set(format.ByteArray)
		element.ConvertedType.Set(deprecated.UTF8)
		element.LogicalType.Value = &format.StringType{}
	}
	if moment, ok := t.(*arrow.TimestampType); ok && moment.Unit != arrow.Second {
		element.Type.Set(format.Int64)
		element.LogicalType.Value = &format.TimestampType{
			IsAdjustedToUTC: moment.TimeZone != "",
			Unit:            format.TimeUnit{Value: timeUnits[moment.Unit]},
		}
	}
	return element
}
