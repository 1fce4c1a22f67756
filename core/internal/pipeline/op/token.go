package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/internal/raw"
)

var tokenDef = &Def{
	Name: "token",
	Doc:  `Gives an integer the value at that place in a vocabulary, which undoes a "lookup".`,
	Params: []Param{
		{Name: "vocabulary", Type: List, Required: true, Doc: "A value for each id."},
		{Name: "unknown", Required: true, Doc: "The value of any other integer. A missing one stays missing."},
		{Name: "type", Type: Choice, Choices: []string{"string", "int64"}, Default: `"string"`, Doc: "The values' type."},
	},
	Build: func(b *Builder) Op {
		b.Require(0, b.In[0].Type.Kind.IsInteger(), "integers")
		kind := column.Kind(b.Get("type").Choice(column.KindNames...))
		values := b.Get("vocabulary").Constants(kind)
		size := uint64(values.Rows)
		values.Append(b.Get("unknown").Constant(kind), 0)
		return Op{Type: b.In[0].Want.Of(kind), Elementwise: true, Run: func(c *Call) {
			in := c.In[0]
			index := raw.Resize(Scratch[[]int32](c), len(in.I64))
			for i, id := range in.I64 {
				index[i] = int32(min(uint64(id), size))
			}
			for i, missing := range in.Missing {
				if missing {
					index[i] = -1
				}
			}
			c.Out.Splits = in.Splits
			gather.Take(&c.Out, values, index)
		}}
	},
}
