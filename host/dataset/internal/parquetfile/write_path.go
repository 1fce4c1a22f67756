package parquetfile

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// path leads from a column through its structs and lists to one leaf.
type path struct {
	name     string
	values   arrow.Array
	optional uint8          // It is 1 if the field may be null.
	list     array.ListLike // The values, if they are lists.
	child    *path

	// memory holds a leaf's values, of size bytes each, if they are already as a page has them.
	memory []byte
	size   int
}

// pathsOf returns a path for each leaf of a column.
func pathsOf(values arrow.Array, field arrow.Field) []*path {
	step := path{name: field.Name, values: values}
	if field.Nullable {
		step.optional = 1
	}
	var paths []*path
	switch nested := values.(type) {
	case array.ListLike:
		step.list = nested
		paths = pathsOf(nested.ListValues(), elementField(field.Type.(arrow.ListLikeType)))
	case *array.Struct:
		for j, member := range field.Type.(*arrow.StructType).Fields() {
			paths = append(paths, pathsOf(nested.Field(j), member)...)
		}
	default:
		if t, ok := field.Type.(arrow.FixedWidthDataType); ok && t.BitWidth() >= 32 && values.Len() > 0 {
			step.size = t.Bytes()
			step.memory = values.Data().Buffers()[1].Bytes()[values.Data().Offset()*step.size:]
		}
		return []*path{&step}
	}
	for i, child := range paths {
		parent := step
		parent.child = child
		paths[i] = &parent
	}
	return paths
}

// bounds returns the range of a list's elements in its values.
func (step *path) bounds(row int) (start, end int) {
	from, to := step.list.ValueOffsets(row)
	return int(from), int(to)
}

// appendPlain appends a range of a leaf's values in the plain encoding.
// It leaves booleans one to a byte, to be packed when the page is full.
func (step *path) appendPlain(dst []byte, start, end int) []byte {
	switch values := step.values.(type) {
	case *array.String:
		for i := start; i < end; i++ {
			text := values.Value(i)
			dst = binary.LittleEndian.AppendUint32(dst, uint32(len(text)))
			dst = append(dst, text...)
		}
		return dst
	case *array.Boolean:
		for i := start; i < end; i++ {
			flag := byte(0)
			if values.Value(i) {
				flag = 1
			}
			dst = append(dst, flag)
		}
		return dst
	case *array.Int8:
		return appendWidened(dst, values.Int8Values()[start:end])
	case *array.Int16:
		return appendWidened(dst, values.Int16Values()[start:end])
	case *array.Uint8:
		return appendWidened(dst, values.Uint8Values()[start:end])
	case *array.Uint16:
		return appendWidened(dst, values.Uint16Values()[start:end])
	}
	return append(dst, step.memory[start*step.size:end*step.size]...)
}

func appendWidened[T int8 | int16 | uint8 | uint16](dst []byte, values []T) []byte {
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(value))
	}
	return dst
}

// matrix returns the memory of a column of vectors, if that is already what its pages hold.
func (step *path) matrix() (values []byte, rowBytes int) {
	list, ok := step.values.(*array.FixedSizeList)
	if !ok || list.Len() == 0 || list.NullN() > 0 || step.child.memory == nil || step.child.values.NullN() > 0 {
		return nil, 0
	}
	start, end := step.bounds(0)
	return step.child.memory[start*step.child.size:], (end - start) * step.child.size
}
