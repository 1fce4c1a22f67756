package dataset

import (
	"encoding/binary"
	"math/bits"
)

// runs decodes Parquet's mixture of repeated and bit-packed integers. It panics if they run out.
type runs struct {
	data  []byte
	width uint // in bits

	left   int    // in the current run
	value  uint32 // what it repeats, unless it is packed
	packed []byte // the data from its start on, if it is
	bit    uint
}

func (r *runs) next() {
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header >= 1<<32 {
		panic("its levels or indices end early")
	}
	r.data = r.data[n:]
	r.left = int(header >> 1)
	r.packed = nil
	r.bit = 0
	if header&1 == 1 && r.width > 0 {
		r.packed = r.data
		r.data = r.data[min(r.left*int(r.width), len(r.data)):]
		r.left = min(r.left*8, len(r.packed)*8/int(r.width)) // some writers do not pad the last run
		return
	}
	var word [4]byte
	size := (r.width + 7) / 8
	copy(word[:], r.data[:size:len(r.data)])
	r.data, r.value = r.data[size:], binary.LittleEndian.Uint32(word[:])&(1<<r.width-1)
	if header&1 == 1 {
		r.left *= 8
	}
}

// readBits sets bits from first on to the next n integers, whose width is 1, and returns how many are set.
// The bitmap has eight bytes to spare.
func (r *runs) readBits(bitmap []byte, first, n int) (set int) {
	for end := first + n; first < end; first += n {
		if r.left == 0 {
			r.next()
		}
		n = min(end-first, r.left, 56)
		word := -uint64(r.value)
		if r.packed != nil {
			word = binary.LittleEndian.Uint64(r.room(n)[r.bit>>3:]) >> (r.bit & 7)
			r.bit += uint(n)
		}
		word &= 1<<n - 1
		to := bitmap[first>>3:]
		binary.LittleEndian.PutUint64(to, uint64(to[0])|word<<(first&7))
		set = set + bits.OnesCount64(word)
		r.left = r.left - n
	}
	return set
}

// room returns the packed data, with room to read each of the next n integers as a whole word.
func (r *runs) room(n int) []byte {
	if uint(len(r.packed)) < (r.bit+uint(n)*r.width)/8+8 {
		r.packed = append(r.packed[:len(r.packed):len(r.packed)], make([]byte, 8)...)
	}
	return r.packed
}

func (r *runs) read(dst []uint32) {
	for len(dst) > 0 {
		if r.left == 0 {
			r.next()
		}
		part := dst[:min(len(dst), r.left)]
		dst = dst[len(part):]
		r.left = r.left - len(part)
		if r.packed == nil {
			for i := range part {
				part[i] = r.value
			}
			continue
		}
		r.bit = unpack(part, r.room(len(part)), r.bit, r.width)
	}
}

func unpack(dst []uint32, packed []byte, bit, width uint) uint {
	mask := uint32(1<<width - 1)
	i := 0
	for ; width <= 14 && i+4 <= len(dst); i, bit = i+4, bit+4*width {
		word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
		four := (*[4]uint32)(dst[i:])
		four[0] = uint32(word) & mask
		four[1] = uint32(word>>width) & mask
		four[2] = uint32(word>>width>>width) & mask
		four[3] = uint32(word>>width>>width>>width) & mask
	}
	for ; i < len(dst); i, bit = i+1, bit+width {
		dst[i] = uint32(binary.LittleEndian.Uint64(packed[bit>>3:bit>>3+8])>>(bit&7)) & mask
	}
	return bit
}
