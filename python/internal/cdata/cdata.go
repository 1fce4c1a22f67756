// Package cdata reads the arrays of the Arrow C data interface where they lie.
// Arrow's Go library makes several objects for each column, which takes longer than transforming a small batch.
package cdata

import (
	"strings"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
)

// Schema has the layout of the interface's ArrowSchema.
type Schema struct {
	format     *byte
	name       *byte
	_          unsafe.Pointer // metadata
	_          int64          // flags
	childCount int64
	children   **Schema
	dictionary *Schema
	_          [2]unsafe.Pointer // release and private_data
}

// Array has the layout of the interface's ArrowArray.
type Array struct {
	length      int64
	nullCount   int64
	offset      int64
	bufferCount int64
	childCount  int64
	buffers     *unsafe.Pointer
	children    **Array
	dictionary  *Array
	_           [2]unsafe.Pointer // release and private_data
}

// Values is an array and its type. Its methods take indexes from which its offset is still to be counted.
type Values struct {
	Schema *Schema
	Array  *Array
}

// Len returns the number of values.
func (v Values) Len() int { return int(v.Array.length) }

// HasNulls reports whether the array says that some of its values are null.
func (v Values) HasNulls() bool { return v.Array.nullCount > 0 }

// Offset returns where the values start in their buffers, and in the children of a struct.
func (v Values) Offset() int { return int(v.Array.offset) }

// Child returns a field of a struct, or the items of a list.
func (v Values) Child(i int) Values {
	return Values{unsafe.Slice(v.Schema.children, v.Schema.childCount)[i], unsafe.Slice(v.Array.children, v.Array.childCount)[i]}
}

// Name returns the name of the field. It is a view, as is every string of this package.
func (v Values) Name() string { return cString(v.Schema.name) }

func (v Values) format() string { return cString(v.Schema.format) }

func (v Values) dictionary() Values { return Values{v.Schema.dictionary, v.Array.dictionary} }

func (v Values) validity(start, end int) batch.Bitmap {
	if v.Array.nullCount == 0 || v.Array.bufferCount == 0 || v.buffer(0) == nil {
		return batch.Bitmap{}
	}
	return v.bitmap(0, start, end)
}

func (v Values) bitmap(buffer, start, end int) batch.Bitmap {
	first := v.Offset() + start
	bytes := span[byte](v.buffer(buffer), first/8, (v.Offset()+end+7)/8)
	return batch.Bitmap{Bytes: bytes, Offset: first % 8}
}

func (v Values) buffer(i int) unsafe.Pointer {
	return unsafe.Slice(v.Array.buffers, v.Array.bufferCount)[i]
}

// elements returns a range of the buffer that holds an array's values or offsets.
func elements[T any](v Values, start, end int) []T {
	return span[T](v.buffer(1), v.Offset()+start, v.Offset()+end)
}

// span returns a range of a buffer. The interface gives no sizes, so the caller vouches for the end.
func span[T any](buffer unsafe.Pointer, start, end int) []T {
	if start == end {
		return nil
	}
	return unsafe.Slice((*T)(buffer), end)[start:]
}

// bytesOf returns the memory of some offsets.
func bytesOf(offsets []int32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(offsets))), 4*len(offsets))
}

// cString returns a view of text that ends with a zero byte.
func cString(text *byte) string {
	size := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), size)) != 0 {
		size++
	}
	return unsafe.String(text, size)
}

// plainFormat returns the core's format for a type of fixed width, and the size of a value. The size is 0 for any other type.
func plainFormat(format string) (batch.Format, int) {
	switch format[:min(len(format), 3)] { // a timestamp's zone follows its third letter
	case "c":
		return batch.Int8, 1
	case "s":
		return batch.Int16, 2
	case "i":
		return batch.Int32, 4
	case "l":
		return batch.Int64, 8
	case "C":
		return batch.Uint8, 1
	case "S":
		return batch.Uint16, 2
	case "I":
		return batch.Uint32, 4
	case "L":
		return batch.Uint64, 8
	case "f":
		return batch.Float32, 4
	case "g":
		return batch.Float64, 8
	case "tdD":
		return batch.Days, 4
	case "tss":
		return batch.Seconds, 8
	case "tsm", "tdm":
		return batch.Millis, 8
	case "tsu":
		return batch.Micros, 8
	case "tsn":
		return batch.Nanos, 8
	}
	return batch.InCells, 0
}

// isLocal reports whether a type holds dates, or times that were read off a clock of no stated zone.
func isLocal(format string) bool {
	return strings.HasPrefix(format, "td") || strings.HasPrefix(format, "ts") && len(format) == len("tsu:")
}

// integer returns value i of an array of integers in that format.
func (v Values) integer(format batch.Format, i int) int64 {
	switch format {
	case batch.Int8:
		return int64(elements[int8](v, i, i+1)[0])
	case batch.Int16:
		return int64(elements[int16](v, i, i+1)[0])
	case batch.Int32, batch.Days:
		return int64(elements[int32](v, i, i+1)[0])
	case batch.Uint8:
		return int64(elements[uint8](v, i, i+1)[0])
	case batch.Uint16:
		return int64(elements[uint16](v, i, i+1)[0])
	case batch.Uint32:
		return int64(elements[uint32](v, i, i+1)[0])
	}
	return elements[int64](v, i, i+1)[0]
}

func isText(format string) bool {
	switch format {
	case "u", "z", "U", "Z", "vu", "vz":
		return true
	}
	return false
}

// text returns value i of an array whose format isText.
func (v Values) text(format string, i int) []byte {
	switch format[0] {
	case 'u', 'z':
		ends := elements[int32](v, i, i+2)
		return span[byte](v.buffer(2), int(ends[0]), int(ends[1]))
	case 'U', 'Z':
		ends := elements[int64](v, i, i+2)
		return span[byte](v.buffer(2), int(ends[0]), int(ends[1]))
	}
	return v.viewedText(i)
}
