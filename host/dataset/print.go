package dataset

import (
	"math"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/json"
)

// printer appends value i of an array as text. It is chosen once for each column, and is nil for a type that has none.
type printer func(dst []byte, i int) []byte

type textArray interface{ Value(i int) string }

// integers returns the values of an array of signed integers, or of unsigned ones that fit, or nil.
func integers(values arrow.Array) func(i int) int64 {
	switch a := values.(type) {
	case *array.Int8:
		return widened(a.Int8Values())
	case *array.Int16:
		return widened(a.Int16Values())
	case *array.Int32:
		return widened(a.Int32Values())
	case *array.Int64:
		return widened(a.Int64Values())
	case *array.Uint8:
		return widened(a.Uint8Values())
	case *array.Uint16:
		return widened(a.Uint16Values())
	case *array.Uint32:
		return widened(a.Uint32Values())
	}
	return nil
}

func widened[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](values []T) func(i int) int64 {
	return func(i int) int64 { return int64(values[i]) }
}

// barePrinter prints numbers, booleans and times, which need no quoting in CSV.
func barePrinter(values arrow.Array) printer {
	switch a := values.(type) {
	case *array.Float32:
		return func(dst []byte, i int) []byte { return core.AppendFloat(dst, float64(a.Value(i)), 32) }
	case *array.Float64:
		return func(dst []byte, i int) []byte { return core.AppendFloat(dst, a.Value(i), 64) }
	case *array.Uint64:
		return func(dst []byte, i int) []byte { return strconv.AppendUint(dst, a.Value(i), 10) }
	case *array.Boolean:
		return func(dst []byte, i int) []byte { return strconv.AppendBool(dst, a.Value(i)) }
	case *array.Timestamp:
		unit := batch.Seconds + batch.Format(a.DataType().(*arrow.TimestampType).Unit)
		return func(dst []byte, i int) []byte {
			return core.AppendTime(dst, batch.ToMicros(int64(a.Value(i)), unit))
		}
	}
	if value := integers(values); value != nil {
		return func(dst []byte, i int) []byte { return strconv.AppendInt(dst, value(i), 10) }
	}
	return nil
}

func jsonPrinter(values arrow.Array) printer {
	print := barePrinter(values)
	switch a := values.(type) {
	case *array.Float32:
		print = func(dst []byte, i int) []byte { return json.AppendFloat(dst, float64(a.Value(i)), 32) }
	case *array.Float64:
		print = func(dst []byte, i int) []byte { return json.AppendFloat(dst, a.Value(i), 64) }
	case *array.Timestamp:
		bare := print
		print = func(dst []byte, i int) []byte { return append(bare(append(dst, '"'), i), '"') }
	case textArray:
		print = func(dst []byte, i int) []byte { return json.AppendString(dst, a.Value(i)) }
	case array.ListLike:
		print = listPrinter(a)
	case *array.Struct:
		members := make([]arrow.Array, a.NumField())
		for j := range members {
			members[j] = a.Field(j)
		}
		print, _ = objectPrinter(a.DataType().(*arrow.StructType).Fields(), members)
	}
	return orNull(values, print, "null")
}

func listPrinter(list array.ListLike) printer {
	item := jsonPrinter(list.ListValues())
	if item == nil {
		return nil
	}
	run := runPrinter(list.ListValues(), item, ',')
	return func(dst []byte, i int) []byte {
		start, end := bounds(list, i)
		if start == end {
			return append(dst, "[]"...)
		}
		dst = run(append(dst, '['), start, end)
		dst[len(dst)-1] = ']'
		return dst
	}
}

// bounds returns where row i of a list lies among its values.
func bounds(list array.ListLike, i int) (start, end int) {
	first, last := list.ValueOffsets(i)
	return int(first), int(last)
}

// runPrinter prints consecutive values, each followed by a separator.
func runPrinter(values arrow.Array, print printer, separator byte) func(dst []byte, start, end int) []byte {
	if floats, ok := values.(*array.Float32); ok && values.NullN() == 0 {
		// Most of a feature matrix is the zeros and ones of one-hot columns.
		all := floats.Float32Values()
		return func(dst []byte, start, end int) []byte {
			for i, x := range all[start:end] {
				switch math.Float32bits(x) {
				case 0:
					dst = append(dst, '0', separator)
				case math.Float32bits(1):
					dst = append(dst, '1', separator)
				default:
					dst = append(print(dst, start+i), separator)
				}
			}
			return dst
		}
	}
	return func(dst []byte, start, end int) []byte {
		for i := start; i < end; i++ {
			dst = append(print(dst, i), separator)
		}
		return dst
	}
}

// objectPrinter returns nil and the field at fault if one has no printer.
func objectPrinter(fields []arrow.Field, columns []arrow.Array) (printer, arrow.Field) {
	keys := make([][]byte, len(fields))
	members := make([]printer, len(fields))
	for j, field := range fields {
		if j > 0 {
			keys[j] = []byte(",")
		}
		keys[j] = append(json.AppendString(keys[j], field.Name), ':')
		members[j] = jsonPrinter(columns[j])
		if members[j] == nil {
			return nil, field
		}
	}
	return func(dst []byte, i int) []byte {
		dst = append(dst, '{')
		for j, member := range members {
			dst = member(append(dst, keys[j]...), i)
		}
		return append(dst, '}')
	}, arrow.Field{}
}

func orNull(values arrow.Array, print printer, null string) printer {
	if print == nil || values.NullN() == 0 {
		return print
	}
	return func(dst []byte, i int) []byte {
		if values.IsNull(i) {
			return append(dst, null...)
		}
		return print(dst, i)
	}
}
