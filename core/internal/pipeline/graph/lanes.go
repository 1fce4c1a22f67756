package graph

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/internal/raw"
)

// This file finds the steps of a [oneRow] that one call can do.

// smallFeature is the longest text of a feature that is compared with others, as that means reading all of it.
const smallFeature = 1 << 12

// mostCompared bounds the consumers of one step that are compared with its neighbour's, each with each.
const mostCompared = 16

// laneConsumers returns, for each step, those that take it alone and value by value.
func laneConsumers(steps []*step) [][]*step {
	consumers := make([][]*step, len(steps))
	for _, s := range steps {
		isElementwise := s.op.Elementwise || s.op.Map32 != nil || s.op.Map64 != nil
		if isElementwise && len(s.from) == 1 && len(consumers[s.from[0].index]) < mostCompared {
			consumers[s.from[0].index] = append(consumers[s.from[0].index], s)
		}
	}
	return consumers
}

// share gives one call to each run of neighbours whose consumers do the same thing.
// Those that are left get one too if their consumers can take turns in it.
func (o *oneRow) share(members []*step, consumers [][]*step, r *Run) {
	for _, same := range [...]bool{true, false} {
		for start, member := range members {
			for _, first := range consumers[member.index] {
				run := o.runFrom(first, members[start+1:], consumers, same)
				if len(run) < 2 {
					continue
				}
				in := o.lanes[member.index].shared
				if len(run) < len(members) {
					o.addWindowCall()
					in = o.window(o.lanes[member.index], member.typ, len(run), len(run))
				}
				c := newCall(first, []*column.Column{in}, r)
				c.rows = len(run)
				o.calls = append(o.calls, c)
				if !same {
					c.run = takeTurns(run)
				}
				for row, s := range run {
					o.lanes[s.index] = lane{&c.Out, row}
				}
				o.share(run, consumers, r)
			}
		}
	}
}

// runFrom returns the steps that can share a call with the first. It takes one consumer
// from each neighbour in turn, and stops at a neighbour that has none to offer.
func (o *oneRow) runFrom(first *step, neighbours []*step, consumers [][]*step, same bool) []*step {
	run := []*step{first}
	for i := 0; i+1 == len(run) && i < len(neighbours) && o.lanes[first.index].shared == nil; i++ {
		for _, s := range consumers[neighbours[i].index] {
			if o.lanes[s.index].shared == nil && (same && doSame(first, s) || !same && canTakeTurns(first, s)) {
				run = append(run, s)
				break
			}
		}
	}
	return run
}

func doSame(a, b *step) bool {
	return a.typ == b.typ && a.from[0].typ == b.from[0].typ && a.converts == b.converts &&
		(a.converts || a.node.isSmall() && b.node.isSmall() && a.node.ownMeaning() == b.node.ownMeaning())
}

func (n *Node) isSmall() bool { return len(n.Builder.String()) < smallFeature }

func canTakeTurns(a, b *step) bool {
	return a.op.Map32 != nil && b.op.Map32 != nil || a.op.Map64 != nil && b.op.Map64 != nil || a.op.ID != nil && b.op.ID != nil
}

// takeTurns returns a kernel that gives each row to the op of its own step.
func takeTurns(steps []*step) func(*op.Call) {
	return func(c *op.Call) {
		in := c.In[0]
		first := &steps[0].op
		switch {
		case first.Map32 != nil:
			dst := raw.Resize(&c.Out.F32, len(steps))
			for i, s := range steps {
				s.op.Map32(dst[i:i+1], in.F32[i:i+1])
			}
		case first.Map64 != nil:
			dst := raw.Resize(&c.Out.F64, len(steps))
			for i, s := range steps {
				s.op.Map64(dst[i:i+1], in.F64[i:i+1])
			}
		default:
			ids := c.IDs()
			for i, s := range steps {
				ids[i] = s.op.ID(c, i)
				if i < len(c.Out.Missing) && ids[i] >= 0 {
					c.Out.Missing[i] = false
				}
			}
		}
	}
}
