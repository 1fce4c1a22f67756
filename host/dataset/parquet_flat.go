package dataset

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"

	"github.com/skewless/skewless/core/inside/base/column"
)

// byteStreamSplit is an encoding that the Arrow library does not know.
const byteStreamSplit parquet.Encoding = 9

// mostText keeps the offsets of a block's strings within 32 bits.
const mostText = 1 << 30

// flatColumn decodes a row group's column of numbers or strings from the pages that the Arrow
// library unpacks. The library's own decoder, which reads all other columns, is several times
// slower. A damaged page makes it panic, as the library does, on an index out of range.
type flatColumn struct {
	pages    file.PageReader
	dataType arrow.DataType
	size     int // of a value; 0 for strings
	optional bool

	dictionary []byte
	starts     []int32 // of the dictionary's strings, and the end of the last
	warm       byte    // keeps touch from being optimized away

	left             int // the page's rows still to read
	defined, indices runs
	indexed          bool
	plain            []byte // the page's values still to read, unless it is indexed
	bytesPerRow      int    // of the strings last read
}

// openFlat returns nil if the column is not for a flatColumn.
func openFlat(group *file.RowGroupReader, leaf int, t arrow.DataType) (*flatColumn, error) {
	chunk, err := group.MetaData().ColumnChunk(leaf)
	if err != nil {
		return nil, err
	}
	known := []parquet.Encoding{parquet.Encodings.Plain, parquet.Encodings.PlainDict, parquet.Encodings.RLEDict, parquet.Encodings.RLE, parquet.Encodings.BitPacked, byteStreamSplit}
	for _, encoding := range chunk.Encodings() {
		if !slices.Contains(known, encoding) {
			return nil, nil
		}
	}
	c := &flatColumn{dataType: t, optional: group.MetaData().Schema.Column(leaf).MaxDefinitionLevel() > 0}
	switch t.ID() {
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		c.dataType = arrow.BinaryTypes.String
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW:
		c.dataType = arrow.BinaryTypes.Binary
	case arrow.INT32, arrow.UINT32, arrow.DATE32, arrow.FLOAT32, arrow.INT64, arrow.UINT64, arrow.FLOAT64, arrow.TIMESTAMP:
		c.size = t.(arrow.FixedWidthDataType).Bytes()
		if chunk.Type().ByteSize() != c.size {
			return nil, nil
		}
	default:
		return nil, nil
	}
	c.pages, err = group.GetColumnPageReader(leaf)
	return c, err
}

func (c *flatColumn) read(rows int) (arrow.Array, error) {
	// Values start at the second slot: the first is a string's first offset, and what a leading null repeats.
	slot := cmp.Or(c.size, 4)
	values := make([]byte, (rows+1)*slot)
	validity := make([]byte, rows/8+8)
	text := make([]byte, 0, c.bytesPerRow*rows+shortString)
	nulls := 0
	if len(c.dictionary) < cacheLine*rows {
		c.warm = touch(c.dictionary) + touch(column.Cast[byte](c.starts))
	}
	var indices [1024]uint32
	for row, n := 0, 0; row < rows; row += n {
		for c.left == 0 {
			if err := c.nextPage(); err != nil {
				return nil, err
			}
		}
		n = min(c.left, rows-row, len(indices))
		c.left -= n
		present := n
		if c.optional {
			present = c.defined.readBits(validity, row, n)
		}
		nulls += n - present
		if c.indexed {
			c.indices.read(indices[:present])
		}
		out := values[row*slot:]
		switch {
		case c.size == 0 && c.indexed:
			text = appendIndexed(text, column.Cast[int32](out)[1:], indices[:present], c.dictionary, c.starts)
		case c.size == 0:
			text, c.plain = appendPlain(text, column.Cast[int32](out)[1:1+present], c.plain)
		case !c.indexed:
			c.plain = c.plain[copy(out[slot:], c.plain[:present*slot:len(c.plain)]):]
		case c.size == 4:
			gather(column.Cast[uint32](out)[1:], column.Cast[uint32](c.dictionary), indices[:present])
		default:
			gather(column.Cast[uint64](out)[1:], column.Cast[uint64](c.dictionary), indices[:present])
		}
		if present < n && slot == 4 {
			spread(column.Cast[uint32](out)[:1+n], validity, row, present)
		} else if present < n {
			spread(column.Cast[uint64](out)[:1+n], validity, row, present)
		}
		if len(text) > mostText {
			return nil, errors.New("its text is too long")
		}
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(values[slot:])}
	if c.size == 0 {
		buffers = []*memory.Buffer{nil, memory.NewBufferBytes(values), memory.NewBufferBytes(text)}
		c.bytesPerRow = len(text)/rows + 1
	}
	if nulls > 0 {
		buffers[0] = memory.NewBufferBytes(validity[:(rows+7)/8])
	}
	return array.MakeFromData(array.NewData(c.dataType, rows, buffers, nil, nulls, 0)), nil
}

const cacheLine = 64

// touch brings memory into the cache in order, which is ten times as quick as a lookup's misses are.
func touch(memory []byte) (sum byte) {
	for i := 0; i < len(memory); i += cacheLine {
		sum += memory[i]
	}
	return sum
}

func (c *flatColumn) nextPage() error {
	if !c.pages.Next() {
		return cmp.Or(c.pages.Err(), errors.New("it ends early"))
	}
	page := c.pages.Page()
	data := slices.Clip(page.Data())
	levelBytes := 0
	switch page := page.(type) {
	case *file.DictionaryPage:
		c.readDictionary(data, int(page.NumValues()))
		return nil
	case *file.DataPageV2:
		data, levelBytes = data[page.RepetitionLevelByteLen():], int(page.DefinitionLevelByteLen())
	case *file.DataPageV1:
		if c.optional && page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
			return errors.New("its nulls are in a retired encoding")
		}
		if c.optional {
			data, levelBytes = data[4:], int(binary.LittleEndian.Uint32(data))
		}
	}
	c.left = int(page.NumValues())
	c.defined = runs{data: data[:levelBytes], width: 1}
	c.plain = data[levelBytes:]
	c.indexed = false
	switch parquet.Encoding(page.Encoding()) {
	case parquet.Encodings.Plain:
	case parquet.Encodings.PlainDict, parquet.Encodings.RLEDict:
		c.indexed = true
		c.indices = runs{}
		if len(c.plain) > 0 {
			c.indices = runs{data: c.plain[1:], width: uint(min(c.plain[0], 32))}
		}
	case byteStreamSplit:
		split := c.plain
		count := len(c.plain) / c.size
		c.plain = make([]byte, len(split))
		for i := range count {
			for j := range c.size {
				c.plain[i*c.size+j] = split[j*count+i]
			}
		}
	default:
		return errors.New("a page is in an encoding that the footer does not list")
	}
	return nil
}

func (c *flatColumn) readDictionary(data []byte, count int) {
	if c.size > 0 {
		c.dictionary = slices.Clone(data[:count*c.size])
		return
	}
	c.starts = make([]int32, min(count, len(data))+1)
	c.dictionary, _ = appendPlain(make([]byte, 0, len(data)+shortString), c.starts[1:], data)
}

// shortString is how many bytes are copied at once, without a call, for a string that is no longer.
const shortString = 24

// appendPlain appends strings that each follow their length, and notes where each ends.
func appendPlain(text []byte, ends []int32, page []byte) (_, rest []byte) {
	at := 0
	for i := range ends {
		start := at + 4
		at = start + int(binary.LittleEndian.Uint32(page[at:]))
		text = append(text, page[start:at]...)
		ends[i] = int32(len(text))
	}
	return text, page[at:]
}

// appendIndexed is appendPlain for the strings of a dictionary, which has room after its last.
func appendIndexed(text []byte, ends []int32, indices []uint32, dictionary []byte, starts []int32) []byte {
	for i := 0; ; i++ {
		text, i = appendShort(text, ends, indices, dictionary, starts, i)
		if i == len(indices) {
			return text
		}
		at := int(indices[i])
		if len(text) <= mostText {
			text = slices.Grow(append(text, dictionary[starts[at]:starts[at+1]]...), shortString)
		}
		ends[i] = int32(len(text))
	}
}

// appendShort goes on from string i until one is long or there is no room. Its loop makes no call, and so stays in registers.
func appendShort(text []byte, ends []int32, indices []uint32, dictionary []byte, starts []int32, i int) ([]byte, int) {
	from := unsafe.Pointer(unsafe.SliceData(dictionary))
	to := unsafe.Pointer(unsafe.SliceData(text))
	at := len(text)
	last := cap(text) - shortString
	for ends = ends[:len(indices)]; uint(i) < uint(len(indices)); i++ {
		index := int(indices[i])
		end := starts[index+1]
		start := starts[index]
		if end-start > shortString || at > last {
			break
		}
		words := (*[shortString / 8]uint64)(unsafe.Add(from, start))
		a := words[0]
		b := words[1]
		c := words[2]
		words = (*[shortString / 8]uint64)(unsafe.Add(to, at))
		words[0] = a
		words[1] = b
		words[2] = c
		at += int(end - start)
		ends[i] = int32(at)
	}
	return text[:at], i
}

func gather[T uint32 | uint64](dst, dictionary []T, indices []uint32) {
	dst = dst[:len(indices)]
	for i, index := range indices {
		dst[i] = dictionary[index]
	}
}

// spread moves the values from slot 1 on to their rows. A null repeats the slot before it.
func spread[T uint32 | uint64](slots []T, validity []byte, first, present int) {
	for end := len(slots); end > 1; {
		n := min(end-1, 56)
		at := first + end - 1 - n
		word := binary.LittleEndian.Uint64(validity[at>>3:]) << (64 - n - at&7)
		for to := slots[end-n : end]; len(to) > 0; to, word = to[:len(to)-1], word<<1 {
			to[len(to)-1] = slots[present]
			present -= int(word >> 63)
		}
		end -= n
	}
}
