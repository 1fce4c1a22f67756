package op

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var sortDef = &Def{
	Name:  "sort",
	Doc:   "Puts a vector's numbers in rising order, as XGBoost does with the quantiles that it predicts. Missing numbers come first.",
	Build: buildSort,
}

func buildSort(b *Builder) Op {
	t := b.Floats(0)
	b.Require(0, t.Layout != column.List, "a fixed width")
	b.As(0, column.Float64)
	return Op{Type: t, Run: func(c *Call) {
		dst := raw.Resize(&c.Out.F64, len(c.In[0].F64))
		copy(dst, c.In[0].F64)
		for ; len(dst) > 0; dst = dst[t.Width:] {
			slices.Sort(dst[:t.Width])
		}
		narrow(&c.Out)
	}}
}
