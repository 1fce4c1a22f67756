package parquetfile

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// leaf says how a column's stored values become Arrow's.
type leaf struct {
	index    int
	dataType arrow.DataType
	size     int // The bytes of a stored value. It is 0 where they vary, and 1 for a boolean.
	isBool   bool
	// convert is nil if Arrow holds the values as they are stored.
	convert func(stored values) values
}

func newLeaf(node *parquet.Column, annotation format.LogicalTypeValue, original arrow.DataType) *leaf {
	l := &leaf{index: node.Index(), dataType: arrow.Null}
	if _, isNull := annotation.(*format.NullType); isNull {
		return l
	}
	l.dataType, l.size = storedType(node.Type())
	l.isBool = node.Type().Kind() == parquet.Boolean
	if node.Type().Kind() == parquet.Int96 {
		l.convert = julianMicroseconds
	}

	switch annotation := annotation.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		l.dataType = arrow.BinaryTypes.String
	case *format.DateType:
		l.dataType = arrow.PrimitiveTypes.Date32
	case *format.Float16Type:
		l.dataType = arrow.FixedWidthTypes.Float16
	case *format.IntType:
		l.dataType = integerType(annotation, l.dataType)
	case *format.TimeType:
		l.dataType = timeOfDayTypes[annotation.Unit.Value.Duration()]
	case *format.TimestampType:
		moment := &arrow.TimestampType{Unit: units[annotation.Unit.Value.Duration()]}
		if annotation.IsAdjustedToUTC {
			moment.TimeZone = "UTC"
		}
		l.dataType = moment
	case *format.DecimalType:
		l.readAsDecimal(annotation, node.Type().Kind())
	}

	if dictionary, ok := original.(*arrow.DictionaryType); ok {
		original = dictionary.ValueType
	}
	switch original := original.(type) {
	case *arrow.DurationType:
		if l.dataType.ID() == arrow.INT64 {
			l.dataType = original
		}
	case *arrow.TimestampType:
		if moment, ok := l.dataType.(*arrow.TimestampType); ok {
			moment.TimeZone = original.TimeZone
		}
	}
	return l
}

var units = map[time.Duration]arrow.TimeUnit{
	time.Millisecond: arrow.Millisecond,
	time.Microsecond: arrow.Microsecond,
	time.Nanosecond:  arrow.Nanosecond,
}

var timeOfDayTypes = map[time.Duration]arrow.DataType{
	time.Millisecond: arrow.FixedWidthTypes.Time32ms,
	time.Microsecond: arrow.FixedWidthTypes.Time64us,
	time.Nanosecond:  arrow.FixedWidthTypes.Time64ns,
}

// storedType returns the type of a column that has no annotation, and the size of a value.
func storedType(t parquet.Type) (arrow.DataType, int) {
	switch t.Kind() {
	case parquet.Boolean:
		return arrow.FixedWidthTypes.Boolean, 1
	case parquet.Int32:
		return arrow.PrimitiveTypes.Int32, 4
	case parquet.Int64:
		return arrow.PrimitiveTypes.Int64, 8
	case parquet.Int96:
		return &arrow.TimestampType{Unit: arrow.Microsecond}, 12
	case parquet.Float:
		return arrow.PrimitiveTypes.Float32, 4
	case parquet.Double:
		return arrow.PrimitiveTypes.Float64, 8
	case parquet.FixedLenByteArray:
		return &arrow.FixedSizeBinaryType{ByteWidth: t.Length()}, t.Length()
	}
	return arrow.BinaryTypes.Binary, 0
}

// integerType leaves integers of 8 and 16 bits as the int32 that holds them.
func integerType(annotation *format.IntType, stored arrow.DataType) arrow.DataType {
	switch {
	case annotation.IsSigned || annotation.BitWidth < 32:
		return stored
	case annotation.BitWidth == 32:
		return arrow.PrimitiveTypes.Uint32
	}
	return arrow.PrimitiveTypes.Uint64
}

// julianMicroseconds reads the times that Spark and Impala write: the nanoseconds of a day, then its
// Julian number. In nanoseconds, a date such as 9999-12-31 would overflow.
func julianMicroseconds(stored values) values {
	const epochDay, dayMicroseconds = 2_440_588, 86_400_000_000
	converted := values{size: 8, count: stored.count}
	for i := range stored.count {
		value := stored.at(i)
		nanoseconds := int64(binary.LittleEndian.Uint64(value))
		day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
		converted.data = binary.LittleEndian.AppendUint64(converted.data, uint64((day-epochDay)*dayMicroseconds+nanoseconds/1000))
	}
	return converted
}

// readAsDecimal widens each stored integer to the little-endian 16 or 32 bytes that Arrow has.
func (l *leaf) readAsDecimal(decimal *format.DecimalType, stored parquet.Kind) {
	size := 16
	l.dataType = &arrow.Decimal128Type{Precision: decimal.Precision, Scale: decimal.Scale}
	if decimal.Precision > 38 {
		size = 32
		l.dataType = &arrow.Decimal256Type{Precision: decimal.Precision, Scale: decimal.Scale}
	}
	isBigEndian := stored != parquet.Int32 && stored != parquet.Int64
	l.convert = func(stored values) values {
		converted := values{size: size, count: stored.count, data: make([]byte, size*stored.count)}
		for i := range stored.count {
			digits := stored.at(i)
			if isBigEndian {
				slices.Reverse(digits)
			}
			wide := converted.at(i)
			sign := byte(int8(digits[len(digits)-1]) >> 7)
			for at := copy(wide, digits); at < size; at++ {
				wide[at] = sign
			}
		}
		return converted
	}
}
