package op

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

var oneHotDef = &Def{
	Name: "one_hot",
	Doc:  "Makes a vector with a slot for each id, which is 1 for the ids in the row. A value with no id adds nothing.",
	Params: []Param{
		{Name: "counts", Type: Flag, Default: "false", Doc: "A slot counts its id's repeats."},
		{Name: "weights", Type: Reference, Doc: "Numbers, one for each id. A slot is the sum of its id's weights."},
		{Name: "width", Type: Integer, Doc: "The number of slots, if there are to be more than ids."},
	},
	Build: buildOneHot,
}

// MaxWidth is the most slots of a vector.
const MaxWidth = 1 << 30

func buildOneHot(b *Builder) Op {
	ids := b.IDs(0)
	b.Require(0, ids.Buckets <= MaxWidth, fault.Sprintf("at most %d ids", MaxWidth))
	op := Op{Type: column.Type{Kind: column.Float32, Layout: column.Sparse, Width: int(ids.Buckets)}, Label: b.In[0].Label, Categorical: true}
	if n := b.Get("width"); n.Exists() {
		op.Type.Width = int(n.Integer(ids.Buckets, MaxWidth))
	}
	switch {
	case b.Get("weights").Exists():
		b.Get("weights").Name()
		op.Type.Kind = b.Floats(1).Kind
		op.Run = weightedSlots
	case ids.Layout == column.Scalar || b.Get("counts").Flag():
		op.Scatters = ids.Layout == column.Scalar
		op.Run = func(c *Call) { countedSlots(&c.Out, c.In[0]) }
	default:
		op.Run = distinctSlots
	}
	return op
}

// countedSlots copies nothing: ids are already the entries of a Sparse column.
func countedSlots(out, ids *column.Column) {
	out.I64 = ids.I64
	if ids.Layout == column.List {
		out.Splits = ids.Splits
	}
}

func distinctSlots(c *Call) {
	s := Scratch[struct {
		counted column.Column
		parts   [1]*column.Column
		order   []uint64
	}](c)
	s.counted.Type = c.Out.Type
	s.counted.Rows = c.Out.Rows
	s.parts[0] = &s.counted
	countedSlots(&s.counted, c.In[0])
	matrix.Compress(&c.Out, s.parts[:], &s.order)
	c.Out.F32 = c.Out.F32[:0]
}

func weightedSlots(c *Call) {
	weights := AlignWeights(c, c.In[0], c.In[1], Scratch[column.Column](c))
	countedSlots(&c.Out, c.In[0])
	c.Out.F32 = weights.F32
	c.Out.F64 = weights.F64
}

// AlignWeights returns floats with exactly one for each of ids. A row that has another
// number of weights is rejected, and gets zeros in scratch.
func AlignWeights(c *Call, ids, weights, scratch *column.Column) *column.Column {
	return align(c, ids, weights, scratch, "weights")
}

func align(c *Call, ids, weights, scratch *column.Column, what string) *column.Column {
	if ids.Width == weights.Width && raw.View(raw.Cast[byte](ids.Splits)) == raw.View(raw.Cast[byte](weights.Splits)) {
		return weights
	}
	scratch.Type = weights.Type
	if weights.Kind == column.Float32 {
		clear(raw.Resize(&scratch.F32, ids.Len()))
	} else {
		clear(raw.Resize(&scratch.F64, ids.Len()))
	}
	for row := range ids.Rows {
		start, end := ids.Row(row)
		from, to := weights.Row(row)
		if to-from != end-start {
			if e := c.RejectRow(what, row); e != nil {
				e.Found = fault.Sprintf("given %d %s", to-from, what)
				e.Expected = fault.Sprintf("%d, one for each id", end-start)
			}
		} else if weights.Kind == column.Float32 {
			copy(scratch.F32[start:end], weights.F32[from:to])
		} else {
			copy(scratch.F64[start:end], weights.F64[from:to])
		}
	}
	return scratch
}
