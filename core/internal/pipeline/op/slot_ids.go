package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
)

var slotIDsDef = &Def{
	Name: "slot_ids",
	Doc:  `Gives each slot of a vector of ids a range of its own: slot i adds i * buckets. A "one_hot" of that has a block for each slot.`,
	Build: func(b *Builder) Op {
		t := b.IDs(0)
		label := b.In[0].Label
		b.Require(0, t.Layout != column.List && t.Buckets <= math.MaxInt64/int64(t.Width), "a fixed width, and fewer than 2^63 ids in all")
		op := Op{Type: t.IDs(t.Buckets * int64(t.Width)), Run: func(c *Call) {
			ids := c.IDs()
			first := int64(0)
			for i, id := range c.In[0].I64 {
				ids[i] = id
				if id >= 0 {
					ids[i] += first
				}
				first += t.Buckets
				if first == t.Buckets*int64(t.Width) {
					first = 0
				}
			}
		}}
		if label != nil {
			op.Label = func(id int64) string { return fault.Sprintf("%d:%s", id/t.Buckets, label(id%t.Buckets)) }
		}
		return op
	},
}
