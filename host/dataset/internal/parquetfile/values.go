package parquetfile

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go/encoding"
)

// values lie one after another, with no gaps for nulls.
type values struct {
	data    []byte
	size    int      // The bytes of each. It is 0 if they vary.
	offsets []uint32 // If they vary, where each starts, and then where the last ends.
	count   int
}

// decoded views the values of a page, of which there are that many. Booleans are given a byte each.
func (l *leaf) decoded(page encoding.Values, count int) values {
	v := values{size: l.size, count: count}
	v.data, v.offsets = page.Data()
	if l.isBool {
		bits := v.data
		v.data = make([]byte, count)
		for i := range v.data {
			v.data[i] = bits[i/8] >> (i % 8) & 1
		}
	}
	return v
}

func (v *values) at(i int) []byte {
	if v.size > 0 {
		return v.data[i*v.size:][:v.size]
	}
	return v.data[v.offsets[i]:v.offsets[i+1]]
}

// appendRange appends n values of source, from the one at first.
func (v *values) appendRange(source *values, first, n int) {
	v.count += n
	if v.size > 0 {
		v.data = append(v.data, source.data[first*v.size:(first+n)*v.size]...)
		return
	}
	offsets := source.offsets[first : first+n+1]
	shift := uint32(len(v.data)) - offsets[0]
	v.data = append(v.data, source.data[offsets[0]:offsets[n]]...)
	ends := extend(&v.offsets, n)
	for i, end := range offsets[1:] {
		ends[i] = end + shift
	}
}

// appendIndexed appends the values of a dictionary that have those indices.
func (v *values) appendIndexed(dictionary *values, indices []int32) {
	v.count += len(indices)
	switch v.size {
	case 0:
		v.appendTexts(dictionary, indices)
	case 4:
		gather[uint32](extend(&v.data, 4*len(indices)), dictionary.data, indices)
	case 8:
		gather[uint64](extend(&v.data, 8*len(indices)), dictionary.data, indices)
	default:
		for _, index := range indices {
			v.data = append(v.data, dictionary.at(int(index))...)
		}
	}
}

func gather[T uint32 | uint64](dst, dictionary []byte, indices []int32) {
	to := arrow.GetData[T](dst)[:len(indices)]
	from := arrow.GetData[T](dictionary)
	for i, index := range indices {
		to[i] = from[index]
	}
}

// shortText is the length up to which a text is copied as a block of that size, which needs no call.
// A dictionary has that many spare bytes after its last text.
const shortText = 32

// mostText keeps the offsets of a block's texts within 32 bits.
const mostText = 1 << 30

func (v *values) appendTexts(dictionary *values, indices []int32) {
	ends := extend(&v.offsets, len(indices))
	for done := 0; len(v.data) <= mostText; done++ {
		done += v.appendShortTexts(dictionary, indices[done:], ends[done:])
		if done == len(indices) {
			return
		}
		v.data = append(v.data, dictionary.at(int(indices[done]))...)
		v.data = slices.Grow(v.data, shortText)
		ends[done] = uint32(len(v.data))
	}
}

// appendShortTexts stops at the first text that is long or finds no room, and returns how many it appended.
// Its loop makes no call, and so stays in registers.
func (v *values) appendShortTexts(dictionary *values, indices []int32, ends []uint32) int {
	from := dictionary.data
	offsets := dictionary.offsets
	to := v.data[:cap(v.data)]
	at := len(v.data)
	done := 0
	for ; done < len(indices) && at+shortText <= len(to); done++ {
		index := int(indices[done])
		start := int(offsets[index])
		length := int(offsets[index+1]) - start
		if length > shortText {
			break
		}
		block := [shortText]byte(from[start : start+shortText])
		*(*[shortText]byte)(to[at : at+shortText]) = block
		at += length
		ends[done] = uint32(at)
	}
	v.data = to[:at]
	return done
}

// spread moves the values to the slots where present is 1, as Arrow has them. The other slots are nulls.
func (v *values) spread(present []byte) {
	nulls := len(present) - v.count
	switch v.size {
	case 0:
		extend(&v.offsets, nulls)
		spreadEnds(v.offsets, present, v.count)
	case 4:
		extend(&v.data, 4*nulls)
		spreadWords(arrow.GetData[uint32](v.data), present, v.count)
	case 8:
		extend(&v.data, 8*nulls)
		spreadWords(arrow.GetData[uint64](v.data), present, v.count)
	default:
		extend(&v.data, v.size*nulls)
		for slot, last := len(present)-1, v.count-1; last >= 0; slot-- {
			copy(v.at(slot), v.at(last))
			last -= int(present[slot])
		}
	}
	leadingNulls := len(present) - len(bytes.TrimLeft(present, "\x00"))
	clear(v.data[:leadingNulls*v.size])
}

// spreadWords works backwards, in place. A null gets a copy of the value before it, which spares a branch.
func spreadWords[T uint32 | uint64](words []T, present []byte, count int) {
	for slot, last := len(present)-1, count-1; last >= 0; slot-- {
		words[slot] = words[last]
		last -= int(present[slot])
	}
}

// spreadEnds is spreadWords for offsets. A null ends where the text before it does, and so is empty.
func spreadEnds(offsets []uint32, present []byte, count int) {
	for slot := len(present); slot > 0; slot-- {
		offsets[slot] = offsets[count]
		count -= int(present[slot-1])
	}
}

// extend lengthens a slice by n, and returns the new part, whose contents are arbitrary.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// packBits returns a bitmap of bytes that are 0 or 1.
func packBits(flags []byte) []byte {
	const lowBitsToTopByte = 0x0102040810204080
	bits := make([]byte, (len(flags)+7)/8)
	whole := len(flags) / 8
	for i := range whole {
		bits[i] = byte(binary.LittleEndian.Uint64(flags[8*i:]) * lowBitsToTopByte >> 56)
	}
	for i, flag := range flags[8*whole:] {
		bits[whole] |= flag << i
	}
	return bits
}
