// Package hashtable has the hash tables behind vocabularies and counts. They are flat
// and free of pointers: in WebAssembly a Go map is nine times slower, and the
// collector would have to trace it.
package hashtable

import (
	"unsafe"

	"github.com/dchest/siphash"

	"github.com/skewless/skewless/core/internal/base/column"
)

// Strings numbers distinct strings in the order that they are added. The zero
// value is empty. Any number of goroutines may find while none adds.
type Strings struct {
	index
	text []byte   // the strings, then padding so that short ones can be read as whole words
	ends []uint32 // string i is text[ends[i]:ends[i+1]]
}

// Strings up to this long are hashed and compared as three masked words, with no branch on their length.
const short = 24

const multiplier = 0x9e3779b97f4a7c15

// masks[n] keeps the first n bytes of three words.
var masks = func() (m [32][4]uint64) {
	for n := range short + 1 {
		for i := range n {
			m[n][i/8] |= 0xff << (i % 8 * 8)
		}
	}
	return m
}()

func mix(w0, w1, w2, size uint64) uint64 {
	h := (w0 + size) * multiplier
	h = (h>>32 ^ h ^ w1) * multiplier
	return (h>>32 ^ h ^ w2) * multiplier
}

func (t *Strings) hash(key []byte) uint64 {
	if t.key != 0 {
		return siphash.Hash(t.key, 0, key)
	}
	size := uint64(len(key))
	h := uint64(0)
	for ; len(key) > short; key = key[short:] {
		w := (*[3]uint64)(unsafe.Pointer(&key[0]))
		h = mix(w[0]^h>>32^h, w[1], w[2], size)
	}
	var w [3]uint64
	copy((*[short]byte)(unsafe.Pointer(&w))[:], key)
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
func (t *Strings) probe(key []byte, hash uint64) (number int, slot uint64, steps int) {
	wrap := uint64(len(t.slots) - 1)
	tag := t.tag(hash)
	for slot = hash >> t.shift; t.slots[slot] != 0; slot = (slot + 1) & wrap {
		if entry := uint64(t.slots[slot] ^ tag); entry <= wrap && column.Equal(t.Bytes(int(entry-1)), key) {
			return int(entry - 1), slot, steps
		}
		steps++
	}
	return -1, slot, steps
}

// Add returns the number of key, after adding a copy of it if it is new.
func (t *Strings) Add(key []byte) (number int, added bool) {
	if t.slots == nil {
		t.Reserve(0, 0)
	}
	hash := t.hash(key)
	number, slot, steps := t.probe(key, hash)
	if number >= 0 {
		return number, false
	}
	t.text = append(append(t.text[:len(t.text)-short], key...), make([]byte, short)...)
	t.ends = append(t.ends, uint32(len(t.text)-short))
	n := t.Len()
	t.slots[slot] = uint32(n) | t.tag(hash)
	if t.needsRebuild(n, steps, t.text) {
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
		if t.key == 0 && t.slots != nil {
			i, unknown = t.findShort(numbers, spans, text, i, unknown)
		}
		if i == len(spans) {
			return unknown
		}
		n := t.Find(text[spans[i].Start:spans[i].End])
		numbers[i] = int64(n)
		unknown -= n >> 63
	}
}

// findShort finds strings from i on, and returns the index of the first that it cannot, as it is long or
// too near the end of text. Its loop makes no calls, which in WebAssembly would force its variables into memory.
func (t *Strings) findShort(numbers []int64, spans []column.Span, text []byte, i, unknown int) (int, int) {
	base := unsafe.Pointer(unsafe.SliceData(text))
	last := int64(len(text) - short)
	own := unsafe.Pointer(unsafe.SliceData(t.text))
	ends := unsafe.Pointer(unsafe.SliceData(t.ends))
	slots, wrap, shift := unsafe.Pointer(unsafe.SliceData(t.slots)), uint64(len(t.slots)-1), t.shift&63
	for ; uint(i) < uint(len(spans)) && uint(i) < uint(len(numbers)); i++ {
		start := uint64(spans[i].Start)
		size := uint64(spans[i].End) - start
		if size > short || int64(start) > last {
			break
		}
		m := &masks[size&31]
		w := (*[3]uint64)(unsafe.Add(base, start))
		w0 := w[0] & m[0]
		w1 := w[1] & m[1]
		w2 := w[2] & m[2]
		hash := mix(w0, w1, w2, size)
		for slot, tag := hash>>shift, uint64(t.tag(hash)); ; slot = (slot + 1) & wrap {
			entry := uint64(*(*uint32)(unsafe.Add(slots, slot*4)))
			if entry == 0 {
				numbers[i] = -1
				unknown = unknown + 1
				break
			}
			entry ^= tag
			if entry > wrap {
				continue
			}
			bounds := (*[2]uint32)(unsafe.Add(ends, entry*4-4))
			v := (*[3]uint64)(unsafe.Add(own, bounds[0]))
			if (v[0]&m[0]^w0)|(v[1]&m[1]^w1)|(v[2]&m[2]^w2)|(uint64(bounds[1])-uint64(bounds[0])^size) == 0 {
				numbers[i] = int64(entry - 1)
				break
			}
		}
	}
	return i, unknown
}
