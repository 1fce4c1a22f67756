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
	values hashtable.Strings // a number is eight bytes that sort as it does
	counts []int64
	room   int64 // what the values take of the limit

	floor     int64
	discounts []int64 // how much of the floor each value has paid; later values have paid nothing
	forgotten int64   // the sum of count times room, over the values that were dropped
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
			keys[i] = orderedBits(unsigned(col.Float(i)))
		case col.Kind == column.Uint64:
			keys[i] = uint64(col.I64[i])
		default:
			keys[i] = uint64(col.I64[i]) ^ 1<<63
		}
		keys[i] = bits.ReverseBytes64(keys[i])
		spans = append(spans, column.Span{Start: uint32(8 * i), End: uint32(8*i + 8)})
	}
	c.AddStrings(spans, raw.Cast[byte](keys), nil)
	c.kind = col.Kind
}

// AddStrings takes the strings at some places in text, but for those marked as missing.
func (c *Counts) AddStrings(spans []column.Span, text []byte, missing []bool) {
	c.kind = column.String
	isLarge := c.room > min(c.limit()/4, 64)
	if c.phase != closed && (isLarge || c.floor > 0) && len(spans) > 0 {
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
		case c.phase == closed && c.Forget != nil:
			c.Forget(value, 1)
		case c.phase != closed && !c.diverts(value):
			c.add(value, 1, 0)
		}
	}
	c.trim()
}

// diverts reports whether a new value is kept out of the table.
func (c *Counts) diverts(value []byte) bool {
	c.Novel++
	if c.phase == screened {
		return !c.sieve.mayReach(value, c.minCount)
	}
	taken := c.floor+c.words.floor > 0 && c.Divert != nil && c.Divert(value)
	if taken {
		c.sketch.add(value)
		c.forgotten += roomOf(value)
	}
	return taken
}

func (c *Counts) forget(value []byte, count int64) {
	c.sketch.add(value)
	if c.minCount > 1 && c.phase == open {
		c.sieve.add(value, count)
	}
	c.forgotten += count * roomOf(value)
	if c.Forget != nil {
		c.Forget(value, count)
	}
}

// leastCut returns the least number from 1 that is enough, given one that is. Most often it is 1.
func leastCut(most int64, isEnough func(cut int64) bool) int64 {
	cut := int64(1)
	for probe := cut; cut < most; probe = min(2*cut, (cut+most)/2) {
		if isEnough(probe) {
			most = probe
		} else {
			cut = probe + 1
		}
	}
	return cut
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

func (c *Counts) discount(i int) int64 {
	if i < len(c.discounts) {
		return c.discounts[i]
	}
	return 0
}

func (c *Counts) limit() int64 {
	switch {
	case c.Limit != 0:
		return int64(c.Limit)
	case c.minCount > 1 && c.phase == open:
		return ExactValues / 4 // a recount costs less than room for all the rare values
	}
	return ExactValues
}

// isOneOfMany reports whether the limit is so low that it must be a column's share in a wide dataset.
// Memory is then given back when values are forgotten, and not kept ready for the next ones.
func (c *Counts) isOneOfMany() bool { return c.limit() <= 1<<13 }

// trim takes from every value the least amount that leaves half the room free.
func (c *Counts) trim() {
	if c.room <= c.limit() {
		return
	}
	cut := leastCut(maxCount, func(cut int64) bool {
		room := int64(0)
		for i, count := range c.counts {
			if count-c.discount(i) > cut {
				room += roomOf(c.values.Bytes(i))
			}
		}
		return 2*room <= c.limit()
	})
	var kept Counts
	if !c.isOneOfMany() {
		kept.values.Reserve(int(c.limit())-1, 8*int(c.limit()))
		kept.counts = c.counts[:0]
		kept.discounts = c.discounts[:0] // the loop writes behind where it reads
	}
	for i, count := range c.counts {
		value := c.values.Bytes(i)
		discount := c.discount(i) + cut
		if count > discount {
			kept.add(value, count, discount)
		} else {
			c.forget(value, count)
		}
	}
	c.values = kept.values
	c.counts = kept.counts
	c.discounts = kept.discounts
	c.room = kept.room
	c.floor += cut
}

// Exact reports whether every value is held, with its true count.
func (c *Counts) Exact() bool {
	c.Settle()
	return c.floor == 0
}

// Floor returns a count above which no value has been forgotten: twice the number of values
// taken, over the limit. It is 0 while all is exact, and does not depend on the order of rows.
func (c *Counts) Floor() int64 {
	if c.Exact() || c.phase == closed {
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
	if c.Exact() && c.phase == open {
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
