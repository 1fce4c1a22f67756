package accumulators

// phase says which values a pass counts.
type phase uint8

const (
	countingAll    phase = iota // Every value is counted.
	countingSieved              // Only the values that the sieve lets through are counted.
	countingHeld                // Only the values that are already held are counted.
)

// Require says, before the first value, that only those that occur so often will be asked for.
// A recount can then find them all, even if that is less often than the floor.
func (c *Counts) Require(minCount int64) { c.minCount = minCount }

// Recount reports whether the counts need the same data again, and readies them for it. That happens
// only past the limit, and at most twice: once to count only the values that may be frequent
// enough, and once to count only those that are held. Merging the state into an empty
// accumulator readies that one in the same way.
func (c *Counts) Recount() bool {
	if c.Exact() || c.phase == countingHeld {
		return false
	}
	floor := c.Floor()
	if c.phase == countingAll && 1 < c.minCount && c.minCount <= floor {
		c.Each(func(value []byte, count int64) {
			c.sketch.add(value)
			c.sieve.add(value, count)
		})
		c.holdOnly(&Counts{})
		c.phase = countingSieved
		c.floor = 0
		c.forgotten = 0
		return true
	}
	var candidates Counts
	for i, count := range c.counts {
		c.sketch.add(c.values.Bytes(i))
		// A value may have occurred unseen as often as was cut before it came.
		mostPossible := count + c.floor - c.discount(i)
		if mostPossible > floor {
			candidates.add(c.values.Bytes(i), 0, 0)
		}
	}
	c.holdOnly(&candidates)
	c.phase = countingHeld
	c.floor = floor
	c.sieve = nil
	return true
}

// IsRecounting reports whether only the values that are held are being counted.
func (c *Counts) IsRecounting() bool { return c.phase == countingHeld }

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
	c.holdOnly(&kept)
	c.phase = countingAll
	c.floor = floor
	c.forgotten = 0
}
