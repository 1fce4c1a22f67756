package accumulators

import "github.com/skewless/skewless/core/internal/base/column"

func (c *Counts) isEmpty() bool { return len(c.counts) == 0 && c.floor == 0 && c.phase == countingAll }

// AppendState adds to dst all that has been gathered. While all is exact, equal data gives equal bytes.
func (c *Counts) AppendState(dst []byte) []byte {
	c.Settle()
	kind := c.kind
	if c.isEmpty() {
		kind = column.String
	}
	for _, n := range [...]uint64{uint64(kind), uint64(c.phase), uint64(c.floor), uint64(c.forgotten)} {
		dst = AppendUint(dst, n)
	}
	items, _ := c.sorted(0)
	dst = AppendBytes(dst, c.sketch)
	dst = AppendBytes(dst, c.sieve)
	dst = AppendUint(dst, uint64(len(items)))
	for _, item := range items {
		dst = AppendBytes(dst, c.values.Bytes(item.entry))
		dst = AppendUint(dst, uint64(c.counts[item.entry]))
		if c.floor > 0 {
			dst = AppendUint(dst, uint64(c.discount(item.entry)))
		}
	}
	return dst
}

// MergeState adds what another accumulator has gathered. After an error nothing has changed.
func (c *Counts) MergeState(state []byte) error {
	c.Settle()
	if err := c.readState(state, false); err != nil {
		return err
	}
	return c.readState(state, true)
}

// readState checks a state, and adds it to the counts if apply is set.
func (c *Counts) readState(state []byte, apply bool) error {
	r := &Reader{Rest: state}
	kind := column.Kind(r.Count(int64(column.String)))
	statePhase := phase(r.Count(int64(countingHeld)))
	floor := r.Count(maxCount - c.floor)
	forgotten := r.Count(maxCount - c.forgotten)
	sketch := r.Bytes()
	sieve := r.Bytes()
	n := r.Len()
	total := int64(0)
	empty := n == 0 && floor == 0 && statePhase == countingAll
	wasEmpty := c.isEmpty()
	r.Require(len(sketch) == 0 || len(sketch) == registers)
	r.Require(len(sieve) == 0 && statePhase != countingSieved || len(sieve) == sieveSize)
	r.Require(empty || wasEmpty || kind == c.kind && statePhase == c.phase)
	for range n {
		value := r.Bytes()
		count := r.Count((maxCount - total) / roomOf(value))
		discount := int64(0)
		total += count * roomOf(value)
		if floor > 0 {
			discount = r.Count(min(count, floor))
		}
		r.Require(kind == column.String || len(value) == 8)
		isSound := r.Require(statePhase == countingHeld || count > discount)
		if isSound && apply {
			c.add(value, count, discount)
		}
	}
	if apply && !empty {
		c.kind = kind
		c.phase = statePhase
		if statePhase == countingHeld {
			// Every part of a recount starts from the same floor, so the parts' floors do not add up.
			c.floor = floor
			c.forgotten = forgotten
		} else {
			c.floor += floor
			c.forgotten += forgotten
		}
		c.sketch.merge(sketch)
		if statePhase == countingAll || wasEmpty {
			c.sieve.merge(sieve)
		}
		c.trim()
	}
	return r.Close()
}
