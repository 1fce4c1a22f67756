package op

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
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
		lists[i] = b.slotValues(name)
		n := len(lists[i])
		if n != 1 && (n != t.Width || n == 0) {
			b.Get(name).Fail("this has %d numbers, but %q is %s", n, b.In[0].Name, b.In[0].Type)
		}
		slots = max(slots, n)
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

// slotValues returns the numbers of a PerSlot parameter, or one NaN if it is absent.
func (b *Builder) slotValues(name string) []float64 {
	if !b.Get(name).Exists() {
		return []float64{column.NaN64()}
	}
	return b.Get(name).Constants(column.Float64).F64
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

// slotStep is a step of arithmetic whose right operand is a PerSlot parameter.
type slotStep struct {
	operator byte
	param    string
}

// acrossSlots speeds up an op from [Builder.PerSlot] whose kernels come to two steps of arithmetic.
// Where the slots have parameters of their own, it takes whole rows at once in place of one slot at a time.
func (b *Builder) acrossSlots(op Op, first, second slotStep) Op {
	if op.Run == nil {
		return op
	}
	width := op.Type.Width
	if op.Type.Kind == column.Float32 {
		kernel := slotArithmetic[float32](b, width, first, second)
		op.Run = func(c *Call) { kernel(raw.Resize(&c.Out.F32, c.Out.Len()), c.In[0].F32) }
	} else {
		kernel := slotArithmetic[float64](b, width, first, second)
		op.Run = func(c *Call) { kernel(raw.Resize(&c.Out.F64, c.Out.Len()), c.In[0].F64) }
	}
	return op
}

func slotArithmetic[F vector.Float](b *Builder, width int, first, second slotStep) func(dst, src []F) {
	// The parameters are repeated for enough rows that a call's cost is small beside its work.
	const leastValues = 256
	size := width
	for size < leastValues {
		size += width
	}
	firsts := repeated[F](b.slotValues(first.param), size)
	seconds := repeated[F](b.slotValues(second.param), size)
	// Dividing by 1 changes nothing, and is common: that is how a projection is centred.
	onlyFirst := second.operator == '/' && !slices.ContainsFunc(seconds, func(x F) bool { return x != 1 })
	return func(dst, src []F) {
		for start := 0; start < len(dst); start += size {
			end := min(start+size, len(dst))
			part := dst[start:end]
			vector.Arithmetic(part, src[start:end], first.operator, firsts)
			if !onlyFirst {
				vector.Arithmetic(part, part, second.operator, seconds)
			}
		}
	}
}

func repeated[F vector.Float](values []float64, size int) []F {
	all := make([]F, size)
	for i := range all {
		all[i] = F(values[i%len(values)])
	}
	return all
}
