package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

var takeDef = &Def{
	Name: "take",
	Doc:  "Keeps some slots of a vector, as feature selection does.",
	Params: []Param{
		{Name: "slots", Type: List, Required: true, Doc: "Their distinct places, from 0, in the order wanted."},
	},
	Build: buildTake,
}

func buildTake(b *Builder) Op {
	b.Require(0, b.KeepSparse(0).Layout != column.List, "a fixed width")
	t := b.Floats(0)
	var kept hashtable.Ints
	for _, slot := range b.Get("slots").List() {
		_, added := kept.Add(slot.Integer(0, int64(t.Width-1)))
		slot.Expect(added, "each slot only once")
	}
	slots := kept.Keys()
	stride := t.Width
	b.Get("slots").Expect(len(slots) > 0, "at least one slot")
	t.Layout = max(t.Layout, column.Vector)
	t.Width = len(slots)
	op := Op{Type: t, Run: func(c *Call) {
		in := c.In[0]
		out := &c.Out
		if t.Layout == column.Sparse {
			out.F32 = in.F32
			out.F64 = in.F64
			out.Splits = in.Splits
			kept.FindAll(raw.Resize(&out.I64, len(in.I64)), in.I64)
			return
		}
		index := Scratch[[]int32](c) // It is the same for every chunk.
		for i := len(*index); i < out.Len(); i++ {
			*index = append(*index, int32(i/len(slots)*stride)+int32(slots[i%len(slots)]))
		}
		gather.Take(out, in, (*index)[:out.Len()])
	}}
	if label := b.In[0].Label; label != nil && !b.In[0].Type.ID {
		op.Label = func(i int64) string { return label(slots[i]) }
	}
	return op
}
