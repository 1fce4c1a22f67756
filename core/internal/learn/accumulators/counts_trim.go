package accumulators

// diverts reports whether a new value is kept out of the table.
func (c *Counts) diverts(value []byte) bool {
	c.Novel++
	if c.phase == countingSieved {
		return !c.sieve.mayReach(value, c.minCount)
	}
	taken := c.floor+c.words.floor > 0 && c.Divert != nil && c.Divert(value)
	if taken {
		c.sketch.add(value)
		c.forgotten += roomOf(value)
	}
	return taken
}

// forget accounts for a value that is being dropped.
func (c *Counts) forget(value []byte, count int64) {
	c.sketch.add(value)
	if c.minCount > 1 && c.phase == countingAll {
		c.sieve.add(value, count)
	}
	c.forgotten += count * roomOf(value)
	if c.Forget != nil {
		c.Forget(value, count)
	}
}

// leastCut returns the least number from 1 that is enough, given one that is. Most often
// it is 1, so the search doubles its way up from there before it halves the range.
func leastCut(most int64, isEnough func(cut int64) bool) int64 {
	least := int64(1)
	probe := least
	for least < most {
		if isEnough(probe) {
			most = probe
		} else {
			least = probe + 1
		}
		probe = min(2*least, (least+most)/2)
	}
	return least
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
	case c.minCount > 1 && c.phase == countingAll:
		return ExactValues / 4 // A recount costs less than room for all the rare values.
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
		kept.discounts = c.discounts[:0] // Sharing is safe, as the loop writes behind where it reads.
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
	c.holdOnly(&kept)
	c.floor += cut
}

// holdOnly replaces the values that are held with those of another.
func (c *Counts) holdOnly(kept *Counts) {
	c.values = kept.values
	c.counts = kept.counts
	c.discounts = kept.discounts
	c.room = kept.room
}
