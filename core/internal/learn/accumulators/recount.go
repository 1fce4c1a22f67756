package accumulators

import (
	"math"

	"github.com/dgryski/go-farm"

	"github.com/skewless/skewless/core/internal/base/hashtable"
)

// phase says which values a pass counts.
type phase uint8

const (
	open     phase = iota // all
	screened              // those that the sieve lets through
	closed                // those that are held
)

// sieve is a count-min sketch of small counters: it never gives a value less than its count.
// Its counters are sums, so they do not depend on the order of the values.
type sieve []byte

const sieveSize = 1 << 23

func (s sieve) counters(value []byte) (a, b *byte) {
	hash := farm.Fingerprint64(value)
	return &s[hash%sieveSize], &s[hash>>32%sieveSize]
}

func raise(counter *byte, count int64) { *counter = byte(min(int64(*counter)+count, math.MaxUint8)) }

func (s *sieve) add(value []byte, count int64) {
	if *s == nil {
		*s = make([]byte, sieveSize)
	}
	a, b := s.counters(value)
	raise(a, count)
	raise(b, count)
}

func (s *sieve) merge(other []byte) {
	if *s == nil && len(other) > 0 {
		*s = make([]byte, sieveSize)
	}
	for i, count := range other {
		raise(&(*s)[i], int64(count))
	}
}

func (s sieve) mayReach(value []byte, count int64) bool {
	a, b := s.counters(value)
	return int64(min(*a, *b)) >= min(count, math.MaxUint8)
}

// Require says, before the first value, that only those that occur so often will be asked for.
// A recount can then find them all, even if that is less often than the floor.
func (c *Counts) Require(minCount int64) { c.minCount = minCount }

// Recount reports whether the counts need the same data again, and readies them for it. That happens
// only past the limit, and at most twice: once to count only the values that may be frequent
// enough, and once to count only those that are held. Merging the state into an empty
// accumulator readies that one in the same way.
func (c *Counts) Recount() bool {
	if c.Exact() || c.phase == closed {
		return false
	}
	floor := c.Floor()
	if c.phase == open && 1 < c.minCount && c.minCount <= floor {
		c.Each(func(value []byte, count int64) {
			c.sketch.add(value)
			c.sieve.add(value, count)
		})
		c.values = hashtable.Strings{}
		c.counts = nil
		c.room = 0
		c.phase = screened
		c.floor = 0
		c.forgotten = 0
		c.discounts = nil
		return true
	}
	var candidates Counts
	for i, count := range c.counts {
		c.sketch.add(c.values.Bytes(i))
		if count+c.floor-c.discount(i) > floor {
			candidates.add(c.values.Bytes(i), 0, 0)
		}
	}
	c.values = candidates.values
	c.counts = candidates.counts
	c.room = candidates.room
	c.phase = closed
	c.floor = floor
	c.discounts = nil
	c.sieve = nil
	return true
}

// IsRecounting reports whether only the values that are held are being counted.
func (c *Counts) IsRecounting() bool { return c.phase == closed }

// ForgetUpTo forgets every value that was counted at most so often, and ends a recount. After a recount,
// doing so up to the [Counts.Floor] leaves a state that does not depend on the order in which the values came.
func (c *Counts) ForgetUpTo(most int64) {
	floor := c.Floor()
	var kept Counts
	for i, count := range c.counts {
		if count > most {
			kept.add(c.values.Bytes(i), count, 0)
		} else if count > 0 {
			c.forget(c.values.Bytes(i), count)
		}
	}
	c.values = kept.values
	c.counts = kept.counts
	c.room = kept.room
	c.discounts = nil
	c.phase = open
	c.floor = floor
	c.forgotten = 0
}
