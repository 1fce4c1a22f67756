package decode

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// Protocol buffer tags: a field's number, then its wire type in three bits.
const (
	varintType, fixed64Type, bytesType, fixed32Type = 0, 1, 2, 5

	firstField  = 1<<3 | bytesType // Example.features, Features.feature, a map's key, a list's values
	secondField = 2<<3 | bytesType // a map's value, SequenceExample.feature_lists
	bytesList   = 1<<3 | bytesType
	floatList   = 2<<3 | bytesType
	int64List   = 3<<3 | bytesType

	broken = math.MaxInt32 << 8 // a position past every end
)

// example reads the next tf.Example, if all of it is there.
func (d *Decoder) example(data []byte, at int, final bool) (next int, found bool, err error) {
	size := 0
	if at+4 <= len(data) {
		size = int(uint32At(data, at))
	}
	end := at + 4 + size
	longest := d.options.Limits.RecordBytes
	switch {
	case size > longest:
		return at, false, fault.Exceeded("recordBytes", longest, "record %d has %d bytes", d.line, size)
	case end > len(data) && final && at < len(data):
		return at, false, fault.New(fault.Data, "record %d is cut short", d.line)
	case end > len(data):
		return at, false, nil
	}
	for next = at + 4; next < end; {
		var tag, start int
		tag, start, next = field(data, next, end)
		if tag == secondField && next > start {
			return at, false, fault.New(fault.Data, "record %d is a tf.SequenceExample, whose feature lists are not read", d.line).
				WithHint("Write its features as lists of a tf.Example.")
		}
		if tag == firstField && !d.features(data, start, next) {
			next = broken
		}
	}
	if next != end {
		return at, false, fault.New(fault.Data, "record %d is not a tf.Example", d.line)
	}
	d.line++
	return end, true, nil
}

// features reads the entries of the map from names to features.
func (d *Decoder) features(data []byte, at, end int) bool {
	cells := &d.chunk.Cells
	for at < end {
		// Every writer lays a short entry out as its tag and size, the name's tag and size, the name, and then the feature.
		var name, nameEnd, value, valueEnd int
		isPlain := false
		if at+4 <= end {
			head := *raw.AtAs[uint32](data, at)
			name = at + 4
			nameEnd = name + int(head>>24)
			value = nameEnd + 2
			valueEnd = at + 2 + int(head>>8&0xff)
			isPlain = head&0x80ff80ff == firstField<<16|firstField && value <= valueEnd && valueEnd <= end &&
				int(*raw.AtAs[uint16](data, nameEnd)) == (valueEnd-value)<<8|secondField
		}
		if isPlain {
			at = valueEnd
		} else {
			var tag, start int
			tag, start, at = field(data, at, end)
			if tag != firstField {
				continue
			}
			name, nameEnd, value, valueEnd = entryParts(data, start, at)
			if valueEnd == broken {
				return false
			}
		}
		slot := d.slot(data, name, nameEnd)
		if slot < 0 {
			continue
		}
		first := len(cells.ItemTags)
		if room := valueEnd - value; first+room > min(cap(cells.ItemTags), cap(cells.ItemBits)) { // A value takes at least a byte.
			cells.ItemTags = slices.Grow(cells.ItemTags, room)
			cells.ItemBits = slices.Grow(cells.ItemBits, room)
		}
		tag := batch.List
		last := plainList(cells, data, value, valueEnd)
		if last < 0 {
			tag, last = anyFeature(cells, data, value, valueEnd)
		}
		if last < 0 {
			return false
		}
		cells.ItemTags = cells.ItemTags[:last]
		cells.ItemBits = cells.ItemBits[:last]
		cells.Tags[slot] = tag
		cells.Bits[slot] = batch.Span(first, last)
	}
	return at == end
}

// entryParts finds the name and the feature in any map entry. If that is unsound, valueEnd is broken.
func entryParts(data []byte, at, end int) (name, nameEnd, value, valueEnd int) {
	for at < end {
		var tag, start int
		tag, start, at = field(data, at, end)
		switch tag {
		case firstField:
			name = start
			nameEnd = at
		case secondField:
			value = start
			valueEnd = at
		}
	}
	if at != end {
		valueEnd = broken
	}
	return name, nameEnd, value, valueEnd
}

// plainList reads the usual Feature, which is one list of under 128 bytes with its numbers packed, into the room after
// the items. It returns where they then end, or -1 for any other Feature. It makes no call and no check that the
// sizes have already made, since in WebAssembly those cost more than the reading does.
func plainList(cells *batch.Cells, data []byte, at, end int) int {
	size := end - at - 2
	if size < 2 || size >= 0x80 || end+8 > len(data) {
		return -1
	}
	head := *raw.AtAs[uint32](data, at)
	if int(head>>8&0xffff) != firstField<<8|size {
		return -1
	}
	tags := cells.ItemTags[:cap(cells.ItemTags)]
	values := cells.ItemBits[:cap(cells.ItemBits)]
	n := len(cells.ItemTags)
	kind := head & 0xff
	isPacked := int(head>>24) == size-2
	switch {
	case kind == bytesList:
		for at += 2; at < end; n++ {
			tagAndSize := int(*raw.AtAs[uint16](data, at))
			if tagAndSize&0x80ff != firstField {
				return -1
			}
			start := at + 2
			at = start + tagAndSize>>8
			*raw.At(tags, n) = batch.String
			*raw.At(values, n) = batch.Span(start, at)
		}
	case kind == floatList && isPacked:
		for at += 4; at < end; at += 4 {
			*raw.At(tags, n) = batch.Single
			*raw.At(values, n) = math.Float64bits(float64(*raw.AtAs[float32](data, at)))
			n++
		}
	case kind == int64List && isPacked:
		for at += 4; at < end; n++ {
			word := wordAt(data, at)
			stops := ^word & tops // A varint ends at its first byte without the top bit.
			if stops == 0 {
				return -1
			}
			*raw.At(tags, n) = batch.Int
			*raw.At(values, n) = joinSevens(word & (stops ^ (stops - 1)))
			at += bits.TrailingZeros64(stops)>>3 + 1
		}
	}
	if at != end {
		return -1
	}
	return n
}

// joinSevens packs the low seven bits of each byte together, in pairs, then fours, then all eight.
func joinSevens(word uint64) uint64 {
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	return word&0x000000000fffffff | word&0x0fffffff00000000>>4
}

// anyFeature reads a Feature into the room after the items, and returns where they then end, or -1 if it is unsound.
// As protocol buffers have it, a list of the kind before continues it, and one of another kind replaces it.
func anyFeature(cells *batch.Cells, data []byte, at, end int) (batch.Tag, int) {
	first := len(cells.ItemTags)
	kind := 0
	n := first
	for at < end && n >= 0 {
		var tag, list int
		tag, list, at = field(data, at, end)
		if tag != bytesList && tag != floatList && tag != int64List {
			continue
		}
		if tag != kind {
			kind = tag
			n = first
		}
		n = addValues(cells, n, kind, data[:at], list)
	}
	switch {
	case at != end:
		return batch.Null, -1
	case kind == 0:
		return batch.Null, n
	}
	return batch.List, n
}

// addValues reads the list that ends the data into the room after the first n items. It returns the new n, or -1.
func addValues(cells *batch.Cells, n, kind int, data []byte, at int) int {
	tags := cells.ItemTags[:cap(cells.ItemTags)]
	values := cells.ItemBits[:cap(cells.ItemBits)]
	for at < len(data) {
		tag, start, end := shortField(data, at, len(data))
		if tag == 0 {
			tag, start, end = field(data, at, len(data))
		}
		at = end
		switch {
		case kind == bytesList && tag == firstField:
			tags[n] = batch.String
			values[n] = batch.Span(start, end)
			n++
			start = end
		case kind == floatList && (tag == firstField || tag == 1<<3|fixed32Type):
			for ; start+4 <= end; start += 4 {
				tags[n] = batch.Single
				values[n] = math.Float64bits(float64(math.Float32frombits(uint32At(data, start))))
				n++
			}
		case kind == int64List && (tag == firstField || tag == 1<<3|varintType):
			for ; start < end; n++ {
				tags[n] = batch.Int
				values[n], start = varint(data, start, end)
			}
		default:
			start = end
		}
		if start != end || end == broken {
			return -1
		}
	}
	return n
}

// shortField is field for one that holds under 128 bytes, and is inlined. For any other the tag is 0.
func shortField(data []byte, at, end int) (tag, start, next int) {
	if at+2 <= end {
		tag = int(data[at])
		next = at + 2 + int(int8(data[at+1]))
	}
	if tag&0x87 != bytesType || tag < 8 || next > end || next < at+2 {
		tag = 0
	}
	return tag, at + 2, next
}

// field returns the tag and the contents of the field at data[at:end]. If it is unsound, the tag is 0 and next is broken.
func field(data []byte, at, end int) (tag, start, next int) {
	key, start := varint(data, at, end)
	next = broken
	switch key & 7 {
	case varintType:
		_, next = varint(data, start, end)
	case fixed64Type:
		next = start + 8
	case fixed32Type:
		next = start + 4
	case bytesType:
		var size uint64
		size, start = varint(data, start, end)
		next = start + int(min(size, broken))
	}
	if next > end || key < 8 || key > math.MaxUint32 {
		return 0, 0, broken
	}
	return int(key), start, next
}

func varint(data []byte, at, end int) (n uint64, next int) {
	for shift := uint(0); at < end && shift < 64; shift += 7 {
		n |= uint64(data[at]&0x7f) << shift
		at++
		if data[at-1] < 0x80 {
			return n, at
		}
	}
	return 0, broken
}

func uint32At(data []byte, at int) uint32 {
	b := data[at : at+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}
