package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var recodeDef = &Def{
	Name: "recode",
	Doc:  "Gives each id a number, as an ordinal encoding does.",
	Params: []Param{
		{Name: "values", Type: List, Required: true, Doc: `One for each id. "NaN" makes that id missing.`},
		{Name: "default", Type: Number, Doc: "What a value with no id becomes. Without it, that is missing."},
		floatTypeParam,
	},
	Build: buildRecode,
}

func buildRecode(b *Builder) Op {
	ids := b.IDs(0)
	node := b.Get("values")
	values := []float64{column.NaN64()}
	if n := node.Len(); int64(n) != ids.Buckets {
		node.Fail("these are %d values, but %q is %s", n, b.In[0].Name, ids)
	}
	if b.Get("default").Exists() {
		values[0] = b.Get("default").Number()
	}
	values = append(values, node.Constants(column.Float64).F64...)
	return Op{Type: ids.Of(readFloatType(b)), Elementwise: true, Run: func(c *Call) {
		in := c.In[0]
		c.Out.Splits = in.Splits
		dst := raw.Resize(&c.Out.F64, len(in.I64))
		for i, id := range in.I64 {
			dst[i] = values[entryOf(id, len(values))]
		}
		narrow(&c.Out)
	}}
}

// entryOf returns an id's place in a table of n entries. The first entry is for a value with no id.
func entryOf(id int64, n int) int {
	if uint64(id+1) >= uint64(n) {
		return 0
	}
	return int(id + 1)
}
