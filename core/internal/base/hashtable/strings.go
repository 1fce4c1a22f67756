// Package hashtable has the hash tables behind vocabularies and counts. They are flat
// and free of pointers: in WebAssembly a Go map is nine times slower, and the
// collector would have to trace it.
package hashtable

import (
	"github.com/dchest/siphash"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Strings numbers distinct strings in the order that they are added. The zero
// value is empty. Any number of goroutines may find while none adds.
type Strings struct {
	index
	text []byte   // It holds the strings, and then padding so that short ones can be read as whole words.
	ends []uint32 // String i is text[ends[i]:ends[i+1]].
}

func (t *Strings) hash(key []byte) uint64 {
	if t.sipKey != 0 {
		return siphash.Hash(t.sipKey, 0, key)
	}
	size := uint64(len(key))
	h := uint64(0)
	for len(key) > short {
		w := raw.AtAs[[3]uint64](key, 0)
		h = mix(w[0]^h>>32^h, w[1], w[2], size)
		key = key[short:]
	}
	var w [3]uint64
	copy(raw.As[[short]byte](&w)[:], key)
	return mix(w[0]^h>>32^h, w[1], w[2], size)
}

// Len returns the number of strings.
func (t *Strings) Len() int { return max(len(t.ends)-1, 0) }

// Bytes returns string i, in the table's memory.
func (t *Strings) Bytes(i int) []byte { return t.text[t.ends[i]:t.ends[i+1]] }

// Size returns the bytes of memory that the table holds.
func (t *Strings) Size() int { return cap(t.text) + 4*(cap(t.ends)+len(t.slots)) }

// Reserve makes room in an empty table for n strings of that many bytes in all.
func (t *Strings) Reserve(n, bytes int) {
	t.text = make([]byte, short, bytes+short)
	t.ends = make([]uint32, 1, n+1)
	t.resize(n)
}

// Find returns the number of key, or -1.
func (t *Strings) Find(key []byte) int {
	if t.slots == nil {
		return -1
	}
	number, _, _ := t.probe(key, t.hash(key))
	return number
}

// tag returns bits of a hash that a slot keeps above its entry, so that few strings but the right one are ever read.
func (t *Strings) tag(hash uint64) uint32 { return uint32(hash>>32) << ((64 - t.shift) & 63) }

// probe returns the number of key, or else -1 and the free slot where it belongs.
func (t *Strings) probe(key []byte, hash uint64) (number int, slot uint64, collisions int) {
	lastSlot := uint64(len(t.slots) - 1)
	tag := t.tag(hash)
	slot = hash >> t.shift
	for t.slots[slot] != 0 {
		// If the tags are equal they cancel, and leave a number that is small enough to be an entry.
		entry := uint64(t.slots[slot] ^ tag)
		if entry <= lastSlot && column.Equal(t.Bytes(int(entry-1)), key) {
			return int(entry - 1), slot, collisions
		}
		slot = (slot + 1) & lastSlot
		collisions++
	}
	return -1, slot, collisions
}

// Add returns the number of key, after adding a copy of it if it is new.
func (t *Strings) Add(key []byte) (number int, added bool) {
	if t.slots == nil {
		t.Reserve(0, 0)
	}
	hash := t.hash(key)
	number, slot, collisions := t.probe(key, hash)
	if number >= 0 {
		return number, false
	}
	t.text = append(t.text[:len(t.text)-short], key...) // The key takes the place of the padding.
	t.ends = append(t.ends, uint32(len(t.text)))
	t.text = append(t.text, make([]byte, short)...)
	n := t.Len()
	t.slots[slot] = uint32(n) | t.tag(hash)
	if t.needsRebuild(n, collisions, t.text) {
		t.placeAll()
	}
	return n - 1, true
}

func (t *Strings) placeAll() {
	for i := range t.Len() {
		hash := t.hash(t.Bytes(i))
		t.place(hash, uint32(i+1)|t.tag(hash))
	}
}

// FindAll sets numbers[i] to the number of the string at spans[i] in text, or to -1,
// and returns how many were not found.
func (t *Strings) FindAll(numbers []int64, spans []column.Span, text []byte) (unknown int) {
	numbers = numbers[:len(spans)]
	for i := 0; ; i++ {
		if t.sipKey == 0 && t.slots != nil {
			i, unknown = t.findShort(numbers, spans, text, i, unknown)
		}
		if i == len(spans) {
			return unknown
		}
		n := t.Find(text[spans[i].Start:spans[i].End])
		numbers[i] = int64(n)
		unknown -= n >> 63 // The shift gives -1 for a string that was not found, and else 0.
	}
}

// findShort finds strings from i on, and returns the index of the first that it cannot, as it is long or
// too near the end of text. Its loop makes no calls, which in WebAssembly would force its variables into memory.
func (t *Strings) findShort(numbers []int64, spans []column.Span, text []byte, i, unknown int) (int, int) {
	lastStart := int64(len(text) - short)
	ownText := t.text
	ends := t.ends
	slots := t.slots
	lastSlot := uint64(len(slots) - 1)
	shift := t.shift & 63
	for ; uint(i) < uint(len(spans)) && uint(i) < uint(len(numbers)); i++ {
		start := uint64(spans[i].Start)
		size := uint64(spans[i].End) - start
		if size > short || int64(start) > lastStart {
			break
		}
		mask := &masks[size&31]
		words := raw.AtAs[[3]uint64](text, start)
		w0 := words[0] & mask[0]
		w1 := words[1] & mask[1]
		w2 := words[2] & mask[2]
		hash := mix(w0, w1, w2, size)
		tag := uint64(t.tag(hash))
		for slot := hash >> shift; ; slot = (slot + 1) & lastSlot {
			entry := uint64(*raw.At(slots, slot))
			if entry == 0 {
				numbers[i] = -1
				unknown++
				break
			}
			entry ^= tag
			if entry > lastSlot {
				continue // The tags differ.
			}
			held := raw.AtAs[column.Span](ends, entry-1) // Two neighbouring ends bound a string.
			heldWords := raw.AtAs[[3]uint64](ownText, held.Start)
			// An exclusive or is 0 only for equal words, so one branch tests the text and the size.
			textDiffers := (heldWords[0]&mask[0] ^ w0) | (heldWords[1]&mask[1] ^ w1) | (heldWords[2]&mask[2] ^ w2)
			sizeDiffers := (uint64(held.End) - uint64(held.Start)) ^ size
			if textDiffers|sizeDiffers == 0 {
				numbers[i] = int64(entry - 1)
				break
			}
		}
	}
	return i, unknown
}
