package hashtable

import (
	"github.com/dchest/siphash"

	"github.com/skewless/skewless/internal/raw"
)

// Ints numbers distinct 64-bit keys in the order that they are added. The zero
// value is empty. Any number of goroutines may find while none adds.
type Ints struct {
	index
	keys []int64
}

// Keys returns the keys by number, in the table's memory.
func (t *Ints) Keys() []int64 { return t.keys }

// Size returns the bytes of memory that the table holds.
func (t *Ints) Size() int { return 8*cap(t.keys) + 4*len(t.slots) }

func (t *Ints) hash(key int64) uint64 {
	if t.sipKey != 0 {
		return siphash.Hash(t.sipKey, uint64(key), nil)
	}
	return scramble(key)
}

// scramble spreads every bit of a key over the top bits, which choose the slot.
func scramble(key int64) uint64 {
	h := uint64(key) * multiplier
	return (h>>32 ^ h) * multiplier
}

// Find returns the number of key, or -1.
func (t *Ints) Find(key int64) int {
	if t.slots == nil {
		return -1
	}
	slot, _ := t.probe(key)
	return int(t.slots[slot]) - 1
}

// probe returns the slot that holds key, or the free one where it belongs.
func (t *Ints) probe(key int64) (slot uint64, collisions int) {
	slot = t.hash(key) >> t.shift
	for {
		entry := t.slots[slot]
		if entry == 0 || t.keys[entry-1] == key {
			return slot, collisions
		}
		slot = (slot + 1) & uint64(len(t.slots)-1)
		collisions++
	}
}

// Add returns the number of key, after adding it if it is new.
func (t *Ints) Add(key int64) (number int, added bool) {
	if t.slots == nil {
		t.resize(0)
	}
	slot, collisions := t.probe(key)
	if entry := t.slots[slot]; entry != 0 {
		return int(entry - 1), false
	}
	t.keys = append(t.keys, key)
	n := len(t.keys)
	t.slots[slot] = uint32(n)
	if t.needsRebuild(n, collisions, raw.Cast[byte](t.keys)) {
		t.placeAll()
	}
	return n - 1, true
}

func (t *Ints) placeAll() {
	for i, key := range t.keys {
		t.place(t.hash(key), uint32(i+1))
	}
}

// FindAll sets numbers[i] to the number of keys[i], or to -1, and returns how many were not found.
func (t *Ints) FindAll(numbers, keys []int64) (unknown int) {
	slots := t.slots
	own := t.keys
	shift := t.shift & 63 // The mask spares a test for a shift that is too large.
	for i, key := range keys {
		// Most keys are settled by their first slot, with no call.
		n := -1
		if len(slots) > 0 {
			n = int(slots[scramble(key)>>shift]) - 1
			if t.sipKey != 0 || n >= 0 && own[n] != key {
				n = t.Find(key)
			}
		}
		numbers[i] = int64(n)
		unknown -= n >> 63 // The shift gives -1 for a key that was not found, and else 0.
	}
	return unknown
}
