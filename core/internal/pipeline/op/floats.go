package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// PerSlot builds an op that maps each float of its first input by itself. It calls build with the
// values of the named parameters: once, or once for each slot of a vector if any of them is a list.
// Build returns an op with both Map32 and Map64. An absent parameter is NaN.
func (b *Builder) PerSlot(build func(values []float64) Op, names ...string) Op {
	t := b.Floats(0)
	slots := 1
	lists := make([][]float64, len(names))
	for i, name := range names {
		lists[i] = []float64{column.NaN64()}
		if b.Get(name).Exists() {
			lists[i] = b.Get(name).Constants(column.Float64).F64
		}
		if n := len(lists[i]); n != 1 && (n != t.Width || n == 0) {
			b.Get(name).Fail("this has %d numbers, but %q is %s", n, b.In[0].Name, b.In[0].Type)
		}
		slots = max(slots, len(lists[i]))
	}
	ops := make([]Op, slots)
	for slot := range ops {
		values := make([]float64, len(names))
		for i, list := range lists {
			values[i] = list[slot%len(list)]
		}
		ops[slot] = build(values)
	}
	if slots == 1 {
		return floatMap(t, ops[0].Map32, ops[0].Map64)
	}
	return Op{Type: t, Run: func(c *Call) {
		scratch := Scratch[column.Column](c)
		for slot := range ops {
			if t.Kind == column.Float32 {
				mapSlot(&c.Out.F32, c.In[0].F32, &scratch.F32, slot, t.Width, ops[slot].Map32)
			} else {
				mapSlot(&c.Out.F64, c.In[0].F64, &scratch.F64, slot, t.Width, ops[slot].Map64)
			}
		}
	}}
}

// floatMap returns the op that applies whichever kernel suits the type.
func floatMap(t column.Type, map32 func(dst, src []float32), map64 func(dst, src []float64)) Op {
	if t.Kind == column.Float32 {
		return Op{Type: t, Map32: map32}
	}
	return Op{Type: t, Map64: map64}
}

func mapSlot[F float32 | float64](out *[]F, src []F, scratch *[]F, slot, width int, kernel func(dst, src []F)) {
	rows := len(src) / width
	dst := raw.Resize(out, len(src))
	values := raw.Resize(scratch, 2*rows)
	for row := range rows {
		values[row] = src[row*width+slot]
	}
	kernel(values[rows:], values[:rows])
	for row, x := range values[rows:] {
		dst[row*width+slot] = x
	}
}
