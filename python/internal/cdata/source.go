package cdata

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// slack is how far past a string the kernels like to read, as they take whole words.
const slack = 24

// Reader describes the chunks of one column to the core. It copies only 64-bit offsets, views and dictionaries' text.
type Reader struct {
	splits, offsets []int32
	text, valid     []byte
	heaps           [][]byte
}

// Describe makes a source of a range of values. It returns false if the core has no format for their type.
func (r *Reader) Describe(s *batch.Source, v Values, start, end int) bool {
	*s = batch.Source{}
	format := v.format()
	switch format {
	case "+l":
		s.Splits = elements[int32](v, start, end+1)
		s.RowValid = v.validity(start, end)
		return r.describeItems(s, v.Child(0), int(s.Splits[0]), int(s.Splits[end-start]))
	case "+L":
		splits := elements[int64](v, start, end+1)
		s.Splits = narrow(&r.splits, splits)
		s.RowValid = v.validity(start, end)
		return r.describeItems(s, v.Child(0), int(splits[0]), int(splits[end-start]))
	}
	if width := fixedWidth(format, "+w:"); width > 0 {
		s.Width = width
		s.RowValid = v.validity(start, end)
		return r.describeItems(s, v.Child(0), (v.Offset()+start)*width, (v.Offset()+end)*width)
	}
	return r.describeFlat(s, v, format, start, end)
}

func (r *Reader) describeItems(s *batch.Source, items Values, start, end int) bool {
	items.requireRange(start, end)
	return r.describeFlat(s, items, items.format(), start, end)
}

func (r *Reader) describeFlat(s *batch.Source, v Values, format string, start, end int) bool {
	if format == "n" || start == end {
		s.Format = batch.Nulls
		return true
	}
	s.Valid = v.validity(start, end)
	if v.Schema.dictionary != nil {
		return r.gatherWords(s, v, start, end)
	}
	switch format {
	case "b":
		bits := v.bitmap(1, start, end)
		s.Format = batch.Bits
		s.Data = bits.Bytes
		s.Offset = bits.Offset
	case "u", "z":
		offsets := elements[int32](v, start, v.Len()+1)
		setText(s, offsets[:end-start+1], textFrom(v, offsets, end-start))
	case "U", "Z":
		offsets := elements[int64](v, start, v.Len()+1)
		setText(s, narrow(&r.offsets, offsets[:end-start+1]), textFrom(v, offsets, end-start))
	case "vu", "vz":
		r.gatherViews(s, v, start, end)
	default:
		plain, size := plainFormat(format)
		if size == 0 {
			return false
		}
		s.Format = plain
		s.Local = isLocal(format)
		s.Data = span[byte](v.buffer(1), (v.Offset()+start)*size, (v.Offset()+end)*size)
	}
	return true
}

func setText(s *batch.Source, offsets []int32, text []byte) {
	s.Format = batch.Text
	s.Data = bytesOf(offsets)
	s.Text = text
}

// textFrom returns the bytes of that many strings, with as much slack as the strings after them give.
func textFrom[Offset int32 | int64](v Values, offsets []Offset, count int) []byte {
	end := min(int(offsets[count])+slack, int(offsets[len(offsets)-1]))
	return span[byte](v.buffer(2), int(offsets[0]), end)
}

// narrow makes 64-bit offsets 32-bit ones that start at 0.
func narrow(scratch *[]int32, offsets []int64) []int32 {
	first := offsets[0]
	requireSmall(int(offsets[len(offsets)-1] - first))
	narrowed := resize(scratch, len(offsets))
	for i, offset := range offsets {
		narrowed[i] = int32(offset - first)
	}
	return narrowed
}

// gatherWords spells out the values of a dictionary of text.
func (r *Reader) gatherWords(s *batch.Source, v Values, start, end int) bool {
	words := v.dictionary()
	format := words.format()
	if !isText(format) {
		return false
	}
	indexFormat, _ := plainFormat(v.format())
	wordValid := words.validity(0, words.Len())
	valid := resize(&r.valid, (end-start+7)/8)
	clear(valid)
	r.text = r.text[:0]
	r.offsets = append(r.offsets[:0], 0)
	for i := range end - start {
		if s.Valid.Get(i) {
			word := int(v.integer(indexFormat, start+i))
			words.requireRange(word, word+1)
			if wordValid.Get(word) {
				valid[i/8] |= 1 << (i % 8)
				r.text = append(r.text, words.text(format, word)...)
			}
		}
		r.offsets = append(r.offsets, int32(len(r.text)))
	}
	requireSmall(len(r.text))
	r.text = append(r.text, make([]byte, slack)...)
	s.Valid = batch.Bitmap{Bytes: valid}
	setText(s, r.offsets, r.text)
	return true
}

func resize[T any](scratch *[]T, size int) []T {
	*scratch = slices.Grow((*scratch)[:0], size)[:size]
	return *scratch
}

func requireSmall(size int) {
	if size > math.MaxInt32 {
		panic(fault.New(fault.Limit, "a few rows of one column hold more than 2 GiB of text or of list items"))
	}
}

func (v Values) requireRange(start, end int) {
	if start < 0 || start > end || end > v.Len() {
		panic(batch.Misplaced("values"))
	}
}
