package op

import (
	"github.com/twmb/murmur3"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var hashCountsDef = &Def{
	Name: "hash_counts",
	Doc:  "Adds up a row's strings in a vector, as scikit-learn's hashers do: a string's slot is the magnitude of its signed MurmurHash3, modulo the width.",
	Params: []Param{
		{Name: "buckets", Type: Integer, Required: true, Doc: "The width."},
		{Name: "signed", Type: Flag, Default: "false", Doc: "A string whose hash is negative is subtracted, so that collisions tend to cancel."},
		{Name: "weights", Type: Reference, Doc: "Numbers, one for each string, to add in place of 1."},
		floatTypeParam,
	},
	Build: buildHashCounts,
}

func buildHashCounts(b *Builder) Op {
	b.Require(0, b.In[0].Type.Kind == column.String, "strings")
	buckets := uint32(b.Get("buckets").Integer(1, MaxWidth))
	signs := [2]float64{1, 1}
	if b.Get("signed").Flag() {
		signs[1] = -1
	}
	if b.Get("weights").Exists() {
		b.Get("weights").Name()
		b.As(1, column.Float64)
	}
	return Op{Type: column.Type{Kind: readFloatType(b), Layout: column.Sparse, Width: int(buckets)}, Run: func(c *Call) {
		in := c.In[0]
		out := &c.Out
		out.Splits = in.Splits
		slots := raw.Resize(&out.I64, in.Len())
		values := raw.Resize(&out.F64, in.Len())
		for i := range slots {
			h := murmur3.Sum32(in.Bytes(i))
			negative := h >> 31
			magnitude := h ^ -negative + negative
			slots[i] = int64(magnitude % buckets)
			values[i] = signs[negative]
		}
		for i, missing := range in.Missing {
			if missing {
				slots[i] = -1
			}
		}
		if len(c.In) > 1 {
			for i, w := range AlignWeights(c, in, c.In[1], Scratch[column.Column](c)).F64[:len(values)] {
				values[i] *= w
			}
		}
		narrow(out)
	}}
}
