package accumulators

import (
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/column"
)

// Frequent lists values by falling count, and those of equal count in rising order.
type Frequent struct {
	Values *column.Column // They are scalars of the kind that was counted.
	Counts []int64

	// Complete is false if values that were asked for may have been forgotten.
	// Those that occur Floor times or fewer are then left out.
	Complete bool
	Floor    int64
}

// sorted returns the entries that were counted at least so often, in rising order of value, and scratch memory of the same length.
func (c *Counts) sorted(minCount int64) (items, spare []ranked) {
	for i, count := range c.counts {
		if count >= minCount {
			items = append(items, ranked{entry: i})
		}
	}
	spare = make([]ranked, len(items))
	sortStrings(&c.values, items, spare, 0)
	return items, spare
}

// Top returns the values that occur minCount times or more: the first limit of them, or all if that is 0.
func (c *Counts) Top(minCount int64, limit int) Frequent {
	floor := c.Floor()
	least := max(minCount, floor+1)
	if limit > 0 {
		// Rule out by the size of their count most of the values that need no sorting.
		var sizes [65]int
		for _, count := range c.counts {
			sizes[bits.Len64(uint64(count))]++
		}
		n := 0
		for size := 63; size > 0; size-- {
			n += sizes[size]
			if n >= limit {
				least = max(least, 1<<(size-1))
				break
			}
		}
	}
	items, spare := c.sorted(least)
	for i, item := range items {
		items[i].key = ^uint64(c.counts[item.entry]) // With its bits flipped, the greatest count sorts first.
	}
	sortRanked(items, spare)
	full := limit > 0 && len(items) >= limit
	if full {
		items = items[:limit]
	}
	out := &column.Column{Type: column.ScalarOf(c.kind), Rows: len(items)}
	top := Frequent{Values: out, Counts: make([]int64, len(items)), Complete: full || max(minCount, 1) > floor, Floor: floor}
	for i, item := range items {
		top.Counts[i] = c.counts[item.entry]
		appendValue(out, c.values.Bytes(item.entry))
	}
	return top
}

// appendValue adds a value to a column. It turns a number's key back into the number.
func appendValue(out *column.Column, value []byte) {
	if out.Kind == column.String {
		out.AppendString(value)
		return
	}
	key := uint64(0)
	for _, b := range value {
		key = key<<8 | uint64(b)
	}
	x := fromOrderedBits(key)
	switch out.Kind {
	case column.Float32:
		out.F32 = append(out.F32, float32(x))
	case column.Float64:
		out.F64 = append(out.F64, x)
	case column.Uint64:
		out.I64 = append(out.I64, int64(key))
	default:
		out.I64 = append(out.I64, int64(key^signBit))
	}
}
