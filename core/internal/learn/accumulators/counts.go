package accumulators

import (
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// ExactValues is how many distinct values [Counts] holds, by default.
// A string takes the room of one more value for every 64 of its bytes.
const ExactValues = 1 << 20

// Counts counts strings, integers or floats, all of one kind. The zero value is ready.
//
// Past its limit it forgets rare values, by the method of Misra and Gries. It still holds
// every value that occurs more than [Counts.Floor] times, but a count may be too low
// by as much. [Counts.Recount] makes those counts exact with another pass.
type Counts struct {
	// Limit replaces [ExactValues] if it is not 0.
	Limit int
	// Forget, if set, is told of each string that is dropped, and of its count.
	// What it is told and what is still held add up to all that was taken.
	Forget func(value []byte, count int64)
	// Divert, if set, is offered each new string once the limit has been passed. If it takes one,
	// that counts as forgotten at once, which is quicker; the floor then says nothing of such strings.
	Divert func(value []byte) bool

	// Novel rises whenever a value comes that is not held.
	Novel int64

	kind   column.Kind
	values hashtable.Strings // A number is held as eight bytes that sort as it does.
	counts []int64
	room   int64 // This is how much of the limit the values take.

	// To make room, the same cut is taken from every count, and the values that have nothing left are dropped.
	floor     int64   // This is the sum of the cuts so far.
	discounts []int64 // This is how much has been cut from each value. Values past its end have lost nothing.
	forgotten int64   // This is the sum of count times room, over the values that were dropped.
	sketch    distinctSketch

	phase    phase
	minCount int64
	sieve    sieve

	words words

	// These are scratch memory.
	scratch column.Column
	longer  []column.Span
	spare   wordSlot
}

// roomOf returns how much of the limit a value takes.
func roomOf(value []byte) int64 { return 1 + int64(len(value))/64 }

// Add takes every value of a column that is not missing. The column may not be Sparse.
func (c *Counts) Add(col *column.Column) {
	n := col.Len()
	if col.Kind == column.String {
		c.AddStrings(col.Spans[:n], col.Text, col.Missing)
		return
	}
	s := &c.scratch
	// The three words to spare let the table read any key as whole words.
	keys := raw.Cast[uint64](raw.Resize(&s.F64, n+3))
	spans := raw.Resize(&s.Spans, n)[:0]
	for i := range n {
		switch {
		case col.IsMissing(i):
			continue
		case col.Kind.IsFloat():
			keys[i] = orderedBits(withoutMinusZero(col.Float(i)))
		case col.Kind == column.Uint64:
			keys[i] = uint64(col.I64[i])
		default:
			keys[i] = uint64(col.I64[i]) ^ signBit // Negative numbers then sort first.
		}
		keys[i] = bits.ReverseBytes64(keys[i]) // A string sorts by its first byte, so that must be the highest.
		spans = append(spans, column.Span{Start: uint32(8 * i), End: uint32(8*i + 8)})
	}
	c.AddStrings(spans, raw.Cast[byte](keys), nil)
	c.kind = col.Kind
}

// AddStrings takes the strings at some places in text, but for those marked as missing.
func (c *Counts) AddStrings(spans []column.Span, text []byte, missing []bool) {
	c.kind = column.String
	// A table of a few values stays in the cache, and gains nothing from the table of words.
	isLarge := c.room > min(c.limit()/4, 64)
	if c.phase != countingHeld && (isLarge || c.floor > 0) && len(spans) > 0 {
		spans = c.addWords(spans, text, missing)
		missing = nil
	}
	numbers := raw.Resize(&c.scratch.I64, len(spans))
	c.values.FindAll(numbers, spans, text)
	for i, number := range numbers {
		if len(missing) > 0 && missing[i] {
			continue
		}
		if number >= 0 {
			c.counts[number]++
			continue
		}
		value := text[spans[i].Start:spans[i].End]
		switch {
		case c.phase == countingHeld && c.Forget != nil:
			c.Forget(value, 1)
		case c.phase != countingHeld && !c.diverts(value):
			c.add(value, 1, 0)
		}
	}
	c.trim()
}

// AddString takes a string count times.
func (c *Counts) AddString(value []byte, count int64) {
	c.kind = column.String
	c.add(value, count, 0)
	c.trim()
}

// Each visits the strings that are held, in no set order. Before [Counts.Settle], one may come twice.
func (c *Counts) Each(visit func(value []byte, count int64)) {
	for i, count := range c.counts {
		visit(c.values.Bytes(i), count)
	}
	for i := range c.words.slots {
		if slot := &c.words.slots[i]; slot.word != 0 {
			visit(slot.bytes(), int64(slot.count))
		}
	}
}

// add counts a value in the table of strings, whatever room that takes.
func (c *Counts) add(value []byte, count, discount int64) {
	i, added := c.values.Add(value)
	if added {
		c.counts = append(c.counts, 0)
		c.room += roomOf(value)
	}
	c.counts[i] += count
	if discount > 0 {
		for len(c.discounts) <= i {
			c.discounts = append(c.discounts, 0)
		}
		c.discounts[i] += discount
	}
}

// Exact reports whether every value is held, with its true count.
func (c *Counts) Exact() bool {
	c.Settle()
	return c.floor == 0
}

// Floor returns a count above which no value has been forgotten: twice the number of values
// taken, over the limit. It is 0 while all is exact, and does not depend on the order of rows.
func (c *Counts) Floor() int64 {
	if c.Exact() || c.phase == countingHeld {
		return c.floor
	}
	total := c.forgotten
	for i, count := range c.counts {
		total += count * roomOf(c.values.Bytes(i))
	}
	return max(2*total/c.limit(), c.floor, 1)
}

// Distinct returns the number of distinct values. Past the limit it is an
// estimate with a standard error of 1.6%.
func (c *Counts) Distinct() int64 {
	if c.Exact() && c.phase == countingAll {
		return int64(len(c.counts))
	}
	for i := range c.counts {
		c.sketch.add(c.values.Bytes(i))
	}
	return c.sketch.estimate()
}

// Of returns how often a string was counted.
func (c *Counts) Of(value []byte) int64 {
	c.Settle()
	if i := c.values.Find(value); i >= 0 {
		return c.counts[i]
	}
	return 0
}
