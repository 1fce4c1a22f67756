package hashtable

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// small is a vocabulary of a few short strings under a hash that none of them share. A lookup
// is then one probe and no branch, whether or not the string is there.
type small struct {
	seed    uint64
	shift   uint64
	slots   []uint8       // Each holds an index in entries.
	entries []shortString // The first is for free slots, and matches nothing.
}

// shortString holds a string as three words, which are filled out with zeros.
type shortString struct {
	w0, w1, w2 uint64
	size       uint64
}

const (
	mostSmall  = 160 // This is the most strings of a small table.
	seedsToTry = 200
)

func (s shortString) hash(seed uint64) uint64 {
	return (s.w0 + bits.RotateLeft64(s.w1, 21) + bits.RotateLeft64(s.w2, 42) + s.size) * seed
}

// newSmall returns nil if the strings are too many or too long, or no seed is soon found.
func newSmall(t *Strings) *small {
	n := t.Len()
	if n > mostSmall {
		return nil
	}
	// With a quarter of n squared slots, at least one seed in eight gives no collision.
	power := max(bits.Len(uint(n*n/4)), 4)
	s := &small{seed: multiplier, shift: uint64(64 - power), entries: []shortString{{size: short + 1}}}
	for i := range n {
		text := t.Bytes(i)
		if len(text) > short {
			return nil
		}
		entry := shortString{size: uint64(len(text))}
		copy(raw.As[[short]byte](&entry)[:], text)
		s.entries = append(s.entries, entry)
	}
	s.slots = make([]uint8, 1<<power)
	for range seedsToTry {
		s.seed = mix(s.seed, 1, 2, 3) | 1
		if s.placeAll() {
			return s
		}
	}
	return nil
}

// placeAll fills the slots, and reports whether each entry has got one to itself.
func (s *small) placeAll() bool {
	clear(s.slots)
	for i := 1; i < len(s.entries); i++ {
		slot := &s.slots[s.entries[i].hash(s.seed)>>s.shift]
		if *slot != 0 {
			return false
		}
		*slot = uint8(i)
	}
	return true
}

// findAll finds strings up to one that is too near the end of text to be read as
// whole words. It returns that one's index, and how many were not found.
func (s *small) findAll(numbers []int64, spans []column.Span, text []byte) (i, unknown int) {
	numbers = numbers[:len(spans)]
	lastStart := int64(len(text) - short)
	slots := s.slots
	entries := s.entries
	seed := s.seed
	shift := s.shift & 63
	for ; uint(i) < uint(len(spans)); i++ {
		span := *raw.As[uint64](&spans[i]) // One load reads both the start and the end.
		start := span & math.MaxUint32
		if int64(start) > lastStart {
			break
		}
		size := span>>32 - start
		mask := &masks[size&31] // A long string gets some mask or other, and fails on its size.
		words := raw.AtAs[[3]uint64](text, start)
		key := shortString{words[0] & mask[0], words[1] & mask[1], words[2] & mask[2], size}
		at := uint64(*raw.At(slots, key.hash(seed)>>shift))
		held := raw.At(entries, at)
		differs := (held.w0 ^ key.w0) | (held.w1 ^ key.w1) | (held.w2 ^ key.w2) | (held.size ^ size)
		// Unless a word is 0, it or its negative has the top bit. So this is -1 for another string, and else 0.
		notFound := int64(differs|-differs) >> 63
		number := int64(at-1) | notFound
		numbers[i] = number
		unknown -= int(number >> 63)
	}
	return i, unknown
}
