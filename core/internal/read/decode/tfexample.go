package decode

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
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
	switch longest := d.options.Limits.RecordBytes; {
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
		// An entry of under 128 bytes, as every writer lays it out, needs no call to find its parts.
		var name, nameEnd, value, valueEnd int
		if at+4 <= end {
			name = at + 4
			valueEnd = at + 2 + int(data[at+1])
			nameEnd = name + int(data[at+3])
		}
		value = nameEnd + 2
		if value <= valueEnd && valueEnd <= end && uint32At(data, at)&0x80ff80ff == firstField<<16|firstField &&
			data[nameEnd] == secondField && int(data[nameEnd+1]) == valueEnd-value {
			at = valueEnd
		} else {
			var tag, entry int
			tag, entry, at = field(data, at, end)
			if tag != firstField {
				continue
			}
			for name, nameEnd, value, valueEnd = 0, 0, 0, 0; entry < at; {
				var start int
				tag, start, entry = field(data, entry, at)
				switch tag {
				case firstField:
					name = start
					nameEnd = entry
				case secondField:
					value = start
					valueEnd = entry
				}
			}
			if entry != at {
				return false
			}
		}
		if slot := d.slot(data, name, nameEnd); slot >= 0 {
			cell, ok := feature(cells, data, value, valueEnd)
			if !ok {
				return false
			}
			cells.Tags[slot] = cell.Tag
			cells.Bits[slot] = cell.Bits
		}
	}
	return at == end
}

// feature reads a Feature into the items. As protocol buffers have it, a list
// of the kind before continues it, and one of another kind replaces it.
func feature(cells *batch.Cells, data []byte, at, end int) (cell batch.Cell, ok bool) {
	first := len(cells.ItemTags)
	kind := 0
	if room := first + end - at; room > min(cap(cells.ItemTags), cap(cells.ItemBits)) { // a value takes at least a byte
		cells.ItemTags, cells.ItemBits = slices.Grow(cells.ItemTags, end-at), slices.Grow(cells.ItemBits, end-at)
	}
	n := first
	for at < end {
		tag, list, next := shortField(data, at, end)
		if tag == 0 {
			tag, list, next = field(data, at, end)
		}
		at = next
		if tag != bytesList && tag != floatList && tag != int64List {
			continue
		}
		if tag != kind {
			kind = tag
			n = first
		}
		n = addValues(cells, n, kind, data[:at], list)
		if n < 0 {
			return cell, false
		}
	}
	cells.ItemTags = cells.ItemTags[:n]
	cells.ItemBits = cells.ItemBits[:n]
	if kind == 0 {
		return batch.Cell{Tag: batch.Null}, at == end
	}
	return batch.Cell{Tag: batch.List, Bits: batch.Span(first, n)}, at == end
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
			tags[n], values[n], n, start = batch.String, batch.Span(start, end), n+1, end
		case kind == floatList && (tag == firstField || tag == 1<<3|fixed32Type):
			for ; start+4 <= end; start, n = start+4, n+1 {
				tags[n], values[n] = batch.Single, math.Float64bits(float64(math.Float32frombits(uint32At(data, start))))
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
		tag, next = int(data[at]), at+2+int(int8(data[at+1]))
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
