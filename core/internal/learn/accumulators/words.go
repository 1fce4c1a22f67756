package accumulators

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// words counts strings of up to eight bytes, such as numbers and hashed ids, until [Counts.Settle].
// Large tables of many columns do not fit the cache. Here a string and its count share
// one slot, so it costs one miss and not four, and a chunk's misses overlap.
type words struct {
	slots []wordSlot
	shift uint   // A hash that is shifted right by this is the number of a slot.
	used  int    // This counts the slots that are not free.
	floor int64  // This is the sum of the cuts so far; see [Counts.Floor].
	taken int    // This counts the strings that have come, and is kept within the range of a slot's count.
	warm  uint32 // It keeps the compiler from dropping the reads that fetch slots into the cache.
}

// fewestSlots is the size of the smallest table. [words.find] tries that many.
const fewestSlots = 64

// wordSlot is free if its word is 0. A string that ends in a zero byte is no word.
type wordSlot struct {
	word            uint64
	count, discount uint32
}

// bytes returns the slot's string, in its memory.
func (s *wordSlot) bytes() []byte {
	return raw.As[[8]byte](&s.word)[:(bits.Len64(s.word)+7)/8]
}

// outlasts returns 1 if some of the count would be left after a cut, and else 0. That is the sign bit of the difference.
func (s wordSlot) outlasts(cut int64) int {
	return int(uint64(cut-int64(s.count-s.discount)) >> 63)
}

// home returns the slot where the search for a word starts.
func (w *words) home(word uint64) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	return (word ^ word>>29) * multiplier >> (w.shift & 63)
}

// find returns the slot that has a word or is free for it, or nil if the word was chosen to collide.
// It tries the rest of a cache line before it leaves it.
func (w *words) find(word uint64) *wordSlot {
	home := w.home(word)
	for step := range uint64(fewestSlots) {
		slot := &w.slots[home^step]
		if slot.word == word || slot.word == 0 {
			return slot
		}
	}
	return nil
}

// addWords counts the strings that are words, and returns the places of the others.
func (c *Counts) addWords(spans []column.Span, text []byte, missing []bool) (others []column.Span) {
	w := &c.words
	// The table is at most half full, and would be at most three quarters full if every string were new.
	for 4*(w.used+len(spans)) > 3*len(w.slots) || 2*w.used > len(w.slots) {
		c.placeWords(max(2*len(w.slots), fewestSlots), 0)
	}
	others = raw.Resize(&c.longer, len(spans))
	keys := raw.Cast[uint64](raw.Resize(&c.scratch.I64, 2*len(spans)))
	homes := keys[len(spans):]
	n, longer := separateWords(keys, others, spans, text, missing)
	for i, word := range keys[:n] {
		homes[i] = w.home(word)
	}
	// The shorter this loop is, the more of its misses the processor has under way at once.
	slots := w.slots
	warm := uint32(0)
	for _, home := range homes[:n] {
		warm += slots[home].count
	}
	w.warm = warm
	w.taken += n
	for i, word := range keys[:n] {
		// Nearly every word is at home or next door, and choosing between those takes no branch.
		differs := slots[homes[i]].word ^ word
		nextDoor := (differs | -differs) >> 63 // Unless a word is 0, it or its negative has the top bit.
		slot := &slots[homes[i]^nextDoor]
		if slot.word != word {
			slot = w.find(word)
			if slot == nil || slot.word == 0 {
				c.addWord(slot, word)
				continue
			}
		}
		slot.count++
	}
	if w.used > int(c.limit()) {
		c.trimWords()
	}
	if w.taken > math.MaxInt32/2 {
		c.Settle()
	}
	return others[:longer]
}

// separateWords lists the words, and the places of the other strings. Which a string is cannot be predicted, so it takes no branch.
func separateWords(words []uint64, others, spans []column.Span, text []byte, missing []bool) (n, longer int) {
	for i, span := range spans {
		if i < len(missing) && missing[i] {
			continue
		}
		word := uint64(0)
		size := uint64(span.End - span.Start)
		if int(span.Start)+8 <= len(text) {
			ownBytes := uint64(math.MaxUint64) >> ((64 - 8*size) & 63)
			word = *raw.AtAs[uint64](text, span.Start) & ownBytes
		}
		lastByte := word >> ((8*size - 8) & 63)
		// The top bit of fits is set if there are 1 to 8 bytes, and that of -lastByte if it is not 0.
		fits := (size-1)>>3 - 1
		isWord := int(fits & -lastByte >> 63)
		// The string goes into both lists, and only one of them moves on.
		words[n] = word
		others[longer] = span
		n += isWord
		longer += 1 - isWord
	}
	return n, longer
}

// addWord counts a new word in a free slot or, if there is none, in the table of strings.
func (c *Counts) addWord(free *wordSlot, word uint64) {
	c.spare = wordSlot{word: word, count: 1} // A local variable would be allocated, as its bytes reach a callback.
	value := c.spare.bytes()
	if c.diverts(value) {
		return
	}
	if free == nil {
		c.add(value, 1, 0)
		return
	}
	*free = c.spare
	c.words.used++
}

// trimWords is [Counts.trim] for the table of words.
func (c *Counts) trimWords() {
	w := &c.words
	cut := leastCut(int64(w.taken), func(cut int64) bool {
		kept := 0
		for _, slot := range w.slots {
			kept += slot.outlasts(cut)
		}
		return 2*int64(kept) <= c.limit()
	})
	w.floor += cut
	c.placeWords(len(w.slots), uint32(cut))
}

// placeWords moves the words to a table of that size, less those that cannot pay the cut.
func (c *Counts) placeWords(size int, cut uint32) {
	w := &c.words
	// Slots are sorted without a branch: those to keep from the front, and those to forget from the back.
	all := make([]wordSlot, w.used+2)
	front := 0
	back := len(all) - 1
	for _, slot := range w.slots {
		all[front] = slot
		all[back] = slot
		isFilled := int(min(slot.count, 1))
		keep := slot.outlasts(int64(cut))
		front += keep
		back -= isFilled - keep
	}
	for i := back + 1; i < len(all); i++ {
		c.forget(all[i].bytes(), int64(all[i].count))
	}
	if cut > 0 && c.isOneOfMany() {
		size = max(4<<bits.Len(uint(front)), fewestSlots)
	}
	if size != len(w.slots) {
		w.slots = make([]wordSlot, size)
		w.shift = uint(bits.LeadingZeros64(uint64(size)) + 1)
	}
	clear(w.slots) // New slots are cleared too, since a page that is first read and then written faults twice.
	w.used = 0
	// Frequent words go first, so that they are found at once.
	const rareCount = 16
	for _, frequent := range [...]bool{true, false} {
		for i := range all[:front] {
			slot := &all[i]
			if (slot.count > rareCount) != frequent {
				continue
			}
			slot.discount += cut
			if free := w.find(slot.word); free != nil {
				*free = *slot
				w.used++
			} else {
				c.add(slot.bytes(), int64(slot.count), int64(slot.discount))
			}
		}
	}
}

// Settle finishes the work that adding has put off, which may be to forget values.
// Every method that reads the counts starts with it, but for [Counts.Each].
func (c *Counts) Settle() {
	w := c.words
	c.words = words{}
	c.floor += w.floor
	if w.used > c.values.Len() {
		// Room is made for all the words at once, so that the table is not rebuilt again and again.
		few := c.values
		c.values = hashtable.Strings{}
		c.values.Reserve(few.Len()+w.used, few.Size()+8*w.used)
		for i := range few.Len() {
			c.values.Add(few.Bytes(i))
		}
	}
	for i := range w.slots {
		if slot := &w.slots[i]; slot.word != 0 {
			c.add(slot.bytes(), int64(slot.count), int64(slot.discount))
		}
	}
	c.trim()
}
