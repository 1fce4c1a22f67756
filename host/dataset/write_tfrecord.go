package dataset

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
)

// exampleEncoder writes each row as a tf.Example. A missing value has no feature.
type exampleEncoder struct{ plain }

// The fields of a Feature.
const (
	bytesList protowire.Number = 1 + iota
	floatList
	int64List
)

// feature is one column, or one member of a struct column.
type feature struct {
	name    string
	kind    protowire.Number
	parents []arrow.Array  // the row has no feature where any of these is null
	list    array.ListLike // nil for a scalar
	value   printer        // appends a value as it stands in a list of that kind
	head    []byte         // what comes before the values in a short entry, but for its sizes
	long    []byte         // holds the values of any other entry while its head is written
}

func (exampleEncoder) encode(record arrow.Record) ([]byte, error) {
	var features []feature
	for j, values := range record.Columns() {
		var err error
		features, err = appendFeatures(features, record.Schema().Field(j), values, nil)
		if err != nil {
			return nil, err
		}
	}
	var entries []byte
	return printRows(record, func(dst []byte, row int) []byte {
		entries = entries[:0]
		for i := range features {
			if features[i].isIn(row) {
				entries = features[i].appendRow(entries, row)
			}
		}
		start := len(dst)
		dst = binary.LittleEndian.AppendUint64(dst, uint64(fieldSize(len(entries))))
		dst = binary.LittleEndian.AppendUint32(dst, checksum(dst[start:]))
		dst = append(openField(dst, 1, len(entries)), entries...)
		return binary.LittleEndian.AppendUint32(dst, checksum(dst[start+recordHeaderBytes:]))
	}), nil
}

func appendFeatures(features []feature, field arrow.Field, values arrow.Array, parents []arrow.Array) (_ []feature, err error) {
	if values.NullN() > 0 {
		parents = append([]arrow.Array{values}, parents...)
	}
	if members, ok := values.(*array.Struct); ok {
		for j, member := range field.Type.(*arrow.StructType).Fields() {
			member.Name = field.Name + "_" + member.Name
			features, err = appendFeatures(features, member, members.Field(j), parents)
			if err != nil {
				return nil, err
			}
		}
		return features, nil
	}
	f := feature{name: field.Name, parents: parents}
	f.list, _ = values.(array.ListLike)
	if f.list != nil {
		values = f.list.ListValues()
	}
	f.kind, f.value = wirePrinter(values)
	if f.value == nil {
		return nil, unwritable("TFRecord", field)
	}
	if f.list != nil && values.NullN() > 0 {
		if err := f.fillGaps(values); err != nil {
			return nil, err
		}
	}
	f.head = f.appendHead(nil, 1)
	return append(features, f), nil
}

// fillGaps writes the missing items of lists as NaN or empty text, which read back as missing.
func (f *feature) fillGaps(items arrow.Array) error {
	switch f.kind {
	case floatList:
		f.value = orNull(items, f.value, string(appendSingle(nil, core.NaN32())))
	case bytesList:
		f.value = orNull(items, f.value, string(openField(nil, 1, 0)))
	default:
		for row := range f.list.Len() {
			for i, end := bounds(f.list, row); i < end && f.isIn(row); i++ {
				if items.IsNull(i) {
					return fault.New(fault.Usage, "a list of %q has a missing item, which a tf.Example cannot hold", f.name).
						WithHint("Give it a default, or write another format.")
				}
			}
		}
	}
	return nil
}

func wirePrinter(values arrow.Array) (protowire.Number, printer) {
	value := integers(values)
	switch a := values.(type) {
	case *array.Float32:
		return floatList, func(dst []byte, i int) []byte { return appendSingle(dst, a.Value(i)) }
	case *array.Float64:
		return floatList, func(dst []byte, i int) []byte { return appendSingle(dst, float32(a.Value(i))) }
	case textArray:
		return bytesList, func(dst []byte, i int) []byte { return append(openField(dst, 1, len(a.Value(i))), a.Value(i)...) }
	case *array.Timestamp:
		print := barePrinter(a)
		var text []byte
		return bytesList, func(dst []byte, i int) []byte {
			text = print(text[:0], i)
			return append(openField(dst, 1, len(text)), text...)
		}
	case *array.Boolean:
		return int64List, func(dst []byte, i int) []byte { return protowire.AppendVarint(dst, protowire.EncodeBool(a.Value(i))) }
	case *array.Uint64:
		value = widened(a.Uint64Values())
	}
	if value == nil {
		return 0, nil
	}
	return int64List, func(dst []byte, i int) []byte { return protowire.AppendVarint(dst, uint64(value(i))) }
}

func appendSingle(dst []byte, x float32) []byte {
	return protowire.AppendFixed32(dst, math.Float32bits(x))
}

func (f *feature) isIn(row int) bool {
	for _, parent := range f.parents {
		if parent.IsNull(row) {
			return false
		}
	}
	return true
}

func (f *feature) appendValues(dst []byte, row int) []byte {
	if f.list == nil {
		return f.value(dst, row)
	}
	for i, end := bounds(f.list, row); i < end; i++ {
		dst = f.value(dst, i)
	}
	return dst
}

// appendRow writes a row's entry. Most are so short that each size in the head takes one byte, which is filled in afterwards.
func (f *feature) appendRow(dst []byte, row int) []byte {
	start := len(dst)
	dst = f.appendValues(append(dst, f.head...), row)
	entry := dst[start:]
	values := entry[len(f.head):]
	if len(entry) >= 0x80 || len(values) == 0 {
		f.long = append(f.long[:0], values...)
		return append(f.appendHead(dst[:start], len(values)), f.long...)
	}
	// After the name, each tag is followed by the size of all that is left.
	entry[1] = byte(len(entry) - 2)
	for at := 4 + len(f.name); at < len(f.head); at += 2 {
		entry[at+1] = byte(len(entry) - at - 2)
	}
	return dst
}

// appendHead starts the map entry from the feature's name to a Feature that holds a list, whose values take that many bytes.
func (f *feature) appendHead(dst []byte, size int) []byte {
	list := size
	packed := f.kind != bytesList && size > 0
	if packed {
		list = fieldSize(list)
	}
	dst = openField(dst, 1, fieldSize(len(f.name))+fieldSize(fieldSize(list)))
	dst = append(openField(dst, 1, len(f.name)), f.name...)
	dst = openField(openField(dst, 2, fieldSize(list)), f.kind, list)
	if packed {
		dst = openField(dst, 1, size)
	}
	return dst
}

// openField takes a number below 16, whose tag is one byte. Unlike protowire's functions, it is inlined.
func openField(dst []byte, number protowire.Number, size int) []byte {
	return binary.AppendUvarint(append(dst, byte(number<<3)|byte(protowire.BytesType)), uint64(size))
}

func fieldSize(contents int) int { return 1 + protowire.SizeBytes(contents) }
