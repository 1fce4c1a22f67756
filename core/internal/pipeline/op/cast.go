package op

import "github.com/skewless/skewless/core/internal/base/column"

var castDef = &Def{
	Name: "cast",
	Doc:  "Converts numbers to floats, rounding once. Later ops then compute in that precision.",
	Params: []Param{
		{Name: "type", Type: Choice, Choices: []string{"float32", "float64"}, Required: true, Doc: "The result's type."},
	},
	Build: func(b *Builder) Op {
		b.KeepSparse(0)
		t := b.As(0, column.Kind(b.Get("type").Choice(column.KindNames...)))
		op := Op{Type: t, Run: func(c *Call) { c.Out = *c.In[0] }} // The input arrives already converted.
		if t.Layout == column.Sparse {
			op.Label = b.In[0].Label
		}
		return op
	},
}
