package hashtable

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/skewless/skewless/core/internal/base/column"
)

// small is a vocabulary of a few short strings under a hash that none of them share. A lookup
// is then one probe and no branch, whether or not the string is there.
type small struct {
	seed    uint64
	shift   uint64
	slots   []uint8 // an entry's index
	entries []entry // the first matches nothing
}

type entry struct {
	w0, w1, w2 uint64
	size       uint64
}

const mostSmall = 160

func (e entry) hash(seed uint64) uint64 {
	return (e.w0 + bits.RotateLeft64(e.w1, 21) + bits.RotateLeft64(e.w2, 42) + e.size) * seed
}

// newSmall returns nil if the strings are too many or too long, or no seed is soon found.
func newSmall(t *Strings) *small {
	n := t.Len()
	if n > mostSmall {
		return nil
	}
	power := bits.Len(uint(n * n / 4))
	s := &small{seed: multiplier, shift: uint64(64 - max(power, 4)), entries: []entry{{size: short + 1}}}
	for i := range n {
		e := entry{size: uint64(len(t.Bytes(i)))}
		if copy((*[short]byte)(unsafe.Pointer(&e))[:], t.Bytes(i)) < int(e.size) {
			return nil
		}
		s.entries = append(s.entries, e)
	}
	s.slots = make([]uint8, 1<<(64-s.shift))
	for range 200 {
		s.seed = mix(s.seed, 1, 2, 3) | 1
		clear(s.slots)
		placed := 1
		for ; placed <= n && s.slots[s.entries[placed].hash(s.seed)>>s.shift] == 0; placed++ {
			s.slots[s.entries[placed].hash(s.seed)>>s.shift] = uint8(placed)
		}
		if placed > n {
			return s
		}
	}
	return nil
}

// findAll finds strings up to one that is too near the end of text to be read as
// whole words. It returns that one's index, and how many were not found.
func (s *small) findAll(numbers []int64, spans []column.Span, text []byte) (i, unknown int) {
	base := unsafe.Pointer(unsafe.SliceData(text))
	last := int64(len(text) - short)
	slots := unsafe.Pointer(unsafe.SliceData(s.slots))
	entries := unsafe.Pointer(unsafe.SliceData(s.entries))
	seed := s.seed
	shift := s.shift & 63
	for numbers = numbers[:len(spans)]; uint(i) < uint(len(spans)); i++ {
		span := *(*uint64)(unsafe.Pointer(&spans[i]))
		start := span & math.MaxUint32
		if int64(start) > last {
			break
		}
		size := span>>32 - start // a long string gets some mask or other, and fails on its size
		m := &masks[size&31]
		w := (*[3]uint64)(unsafe.Add(base, start))
		key := entry{w[0] & m[0], w[1] & m[1], w[2] & m[2], size}
		at := uint64(*(*uint8)(unsafe.Add(slots, key.hash(seed)>>shift)))
		e := (*entry)(unsafe.Add(entries, at*uint64(unsafe.Sizeof(key))))
		differs := (e.w0 ^ key.w0) | (e.w1 ^ key.w1) | (e.w2 ^ key.w2) | (e.size ^ size)
		number := int64(at-1) | int64(differs|-differs)>>63
		numbers[i] = number
		unknown -= int(number >> 63)
	}
	return i, unknown
}
