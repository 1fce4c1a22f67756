package batch

import (
	"math"

	"github.com/skewless/skewless/internal/raw"
)

// Format is the type of a [Source]'s values.
type Format uint8

// The formats of sources, which are Arrow's types.
const (
	InCells Format = iota // The column is in the chunk's cells.
	Nulls                 // Every value is null.
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Bits    // The values are booleans, eight to a byte.
	Text    // The values are int32 offsets into the text, with one more for the last string's end.
	Days    // The values are int32 days since 1970-01-01.
	Seconds // The values are int64 seconds since 1970-01-01 UTC.
	Millis  // The values are int64 milliseconds since then.
	Micros  // The values are int64 microseconds since then.
	Nanos   // The values are int64 nanoseconds since then.
)

// Bitmap is an Arrow bitmap. Without bytes, every bit is set.
type Bitmap struct {
	Bytes  []byte
	Offset int
}

// Get returns bit i.
func (b Bitmap) Get(i int) bool {
	i += b.Offset
	return len(b.Bytes) == 0 || b.Bytes[i>>3]>>(i&7)&1 != 0
}

// Source is a chunk's part of a typed column, in Arrow's memory layout. Buffers start
// at the chunk's first value, but offsets need not start at 0: the first offset of
// Text or Splits stands for the start of what it points into.
type Source struct {
	Format Format
	Data   []byte
	Offset int // Offset is the place in Data of the first bit, if the format is Bits.
	Text   []byte
	Valid  Bitmap
	// Local says that times were read off a clock of no stated zone. An input with a zone reads them in that.
	Local bool

	// Index, if not empty, makes Data a dictionary: value i is Data's Index[i],
	// and is null if that is negative. Valid is then the dictionary's.
	Index []int32

	// A row is a list if there are Splits, or if Width is not 0.
	Splits   []int32
	Width    int
	RowValid Bitmap
}

// IsList reports whether each row is a list.
func (s *Source) IsList() bool { return len(s.Splits) > 0 || s.Width > 0 }

// toCells converts that many rows to cells, which share the source's text.
func (s *Source) toCells(rows int, out *Cells) {
	out.Text = s.Text
	tags := raw.Resize(&out.Tags, rows)
	bits := raw.Resize(&out.Bits, rows)
	if !s.IsList() {
		s.fill(tags, bits)
		return
	}
	end := 0
	for row := range rows {
		start := end
		end += s.Width
		if len(s.Splits) > 0 {
			end = int(s.Splits[row+1] - s.Splits[0])
		}
		tags[row] = List
		bits[row] = Span(start, end)
		if !s.RowValid.Get(row) {
			tags[row] = Null
		}
	}
	s.fill(raw.Resize(&out.ItemTags, end), raw.Resize(&out.ItemBits, end))
}

// fill converts the first values, one for each tag.
func (s *Source) fill(tags []Tag, bits []uint64) {
	if len(s.Index) > 0 {
		var one [1]uint64
		for i := range tags {
			tags[i] = Null
			bits[i] = 0
			if at := int(s.Index[i]); at >= 0 && s.Valid.Get(at) {
				tags[i] = s.read(one[:], at)
				bits[i] = one[0]
			}
		}
		return
	}
	if len(tags) == 0 {
		return
	}
	tag := s.read(bits, 0)
	for i := range tags {
		tags[i] = tag
	}
	if len(s.Valid.Bytes) > 0 {
		for i := range tags {
			if !s.Valid.Get(i) {
				tags[i] = Null
			}
		}
	}
}

// read fills bits with the values from first on, and returns their tag.
func (s *Source) read(bits []uint64, first int) Tag {
	switch s.Format {
	case Int8:
		widen(bits, raw.Cast[int8](s.Data)[first:])
	case Int16:
		widen(bits, raw.Cast[int16](s.Data)[first:])
	case Int32, Days:
		widen(bits, raw.Cast[int32](s.Data)[first:])
	case Uint8:
		widen(bits, s.Data[first:])
	case Uint16:
		widen(bits, raw.Cast[uint16](s.Data)[first:])
	case Uint32:
		widen(bits, raw.Cast[uint32](s.Data)[first:])
	case Float32:
		for i, x := range raw.Cast[float32](s.Data)[first:][:len(bits)] {
			bits[i] = math.Float64bits(float64(x))
		}
	case Bits:
		for i := range bits {
			at := s.Offset + first + i
			bits[i] = uint64(s.Data[at>>3] >> (at & 7) & 1)
		}
	case Text:
		offsets := raw.Cast[int32](s.Data)
		for i := range bits {
			bits[i] = Span(int(offsets[first+i]-offsets[0]), int(offsets[first+i+1]-offsets[0]))
		}
	case InCells, Nulls:
		// There are no values to read.
	default:
		copy(bits, raw.Cast[uint64](s.Data)[first:][:len(bits)])
	}
	if s.Format >= Days {
		toMicros(bits, s.Format)
	}
	return formatTags[s.Format]
}

var formatTags = [...]Tag{
	Nulls: Null, Int8: Int, Int16: Int, Int32: Int, Int64: Int, Uint8: Int, Uint16: Int, Uint32: Int, Uint64: Uint,
	Float32: Single, Float64: Float, Bits: Bool, Text: String, Days: Time, Seconds: Time, Millis: Time, Micros: Time, Nanos: Time,
}

func widen[T int8 | int16 | int32 | uint8 | uint16 | uint32](bits []uint64, values []T) {
	for i, n := range values[:len(bits)] {
		bits[i] = uint64(int64(n))
	}
}

func toMicros(bits []uint64, unit Format) {
	for i, n := range bits {
		bits[i] = uint64(ToMicros(int64(n), unit))
	}
}

// ToMicros converts a time in one of the formats Days to Nanos. It rounds down,
// and a time too far away to count becomes the nearest that can be.
func ToMicros(n int64, unit Format) int64 {
	if unit == Nanos {
		return n/1000 + n%1000>>63 // The shift gives -1 for a negative remainder, and else 0.
	}
	factor := [...]int64{86400e6, 1e6, 1e3, 1}[unit-Days] // These are the microseconds in each of Days to Micros.
	return max(min(n, math.MaxInt64/factor), math.MinInt64/factor) * factor
}
